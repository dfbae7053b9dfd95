# The build tree is laid out like an installed one, so the lab finds its files in one way:
# bin/stridelab, lib/stridelab/ and share/stridelab/.

set(STRIDELAB_LIB_DIR ${PROJECT_BINARY_DIR}/lib/stridelab)
set(STRIDELAB_SHARE_DIR ${PROJECT_BINARY_DIR}/share/stridelab)
file(MAKE_DIRECTORY ${STRIDELAB_LIB_DIR} ${STRIDELAB_SHARE_DIR})

set(STRIDELAB_SHARED_FOLDERS assets cards include kernels lectures lessons solutions)
foreach(folder ${STRIDELAB_SHARED_FOLDERS})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${STRIDELAB_SHARE_DIR}/${folder} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/app/notebook ${STRIDELAB_SHARE_DIR}/python SYMBOLIC)
