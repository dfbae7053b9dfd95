stridelab_library(support
  byte_set.cpp encoding.cpp error.cpp files.cpp installation.cpp subprocess.cpp words.cpp
  USES Threads::Threads)

# glibc has iconv, but where GNU's libiconv is installed too, as under conda, its header is the one found.
find_library(iconv_library iconv)
if(iconv_library)
  target_link_libraries(stridelab_support PRIVATE ${iconv_library})
endif()
