/* The headers in this folder stand in for those of NVIDIA's closed libraries, which the lab does not install.
 * They hold only the libraries' names, types and numbers, and must compile as C and as C++03. */
#ifndef STRIDELAB_LACKS_H
#define STRIDELAB_LACKS_H

/* Declares a function that the lab lacks. It takes any arguments, and a call of it ends the run as
 * unsupported. The symbol that it uses starts as the library's own do, which tells the lab what to link. */
#ifdef __cplusplus
#define STRIDELAB_LACKS(library, Result, name)        \
  extern "C" long library##_unsupported(const char*); \
  inline Result name(...) { return (Result)library##_unsupported(#name); }
#else
#define STRIDELAB_LACKS(library, Result, name) \
  long library##_unsupported(const char*);     \
  static inline Result name() { return (Result)library##_unsupported(#name); }
#endif

/* Declares a type of pointer to one of a library's own objects. */
#define STRIDELAB_HANDLE(name) typedef struct stridelab_##name* name;

#endif
