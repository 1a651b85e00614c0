# Outside libraries, and the settings that all of our own share.
find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(EXPAT 2.4 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-pull)

add_library(updraft_settings INTERFACE)
target_include_directories(updraft_settings INTERFACE ${PROJECT_SOURCE_DIR})
# A fused multiply-add rounds once where HTCondor rounds twice. The tests read the PTX, so it is not compressed.
target_compile_options(updraft_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wconversion;-ffp-contract=off;$<$<BOOL:${UPDRAFT_WERROR}>:-Werror>>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--no-compress;-Xcompiler=-Wall,-Wextra;$<$<BOOL:${UPDRAFT_WERROR}>:-Werror=all-warnings>>")
if(UPDRAFT_SANITIZERS)
  target_compile_options(updraft_settings INTERFACE -fsanitize=${UPDRAFT_SANITIZERS} -fno-sanitize-recover=all)
  target_compile_definitions(updraft_settings INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(updraft_settings INTERFACE -fsanitize=${UPDRAFT_SANITIZERS})
endif()

# updraft_library(NAME SOURCES ... [USES ...] [PRIVATE ...]) makes updraft_NAME, which uses others of ours by NAME.
# SOURCES are patterns, which reach into subfolders.
function(updraft_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  list(TRANSFORM arg_USES PREPEND updraft_)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_library(updraft_${name} STATIC ${sources})
  target_link_libraries(updraft_${name} PUBLIC updraft_settings ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()
