// For sanitized builds only. Mesa's driver keeps memory in its globals, which would look leaked once the
// driver had been unloaded, with no name to suppress it by.
extern "C" int dlclose(void* /*library*/) noexcept { return 0; }
