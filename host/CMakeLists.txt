file(GLOB sources CONFIGURE_DEPENDS base/*.cpp)
updraft_library(base SOURCES ${sources} PRIVATE fmt::fmt ZLIB::ZLIB)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS classad/*.cpp)
updraft_library(classad SOURCES ${sources} USES base PRIVATE fmt::fmt PkgConfig::pcre2)
target_compile_definitions(updraft_classad PRIVATE PCRE2_CODE_UNIT_WIDTH=8)

file(GLOB sources CONFIGURE_DEPENDS ads/*.cpp)
updraft_library(ads SOURCES ${sources} USES classad workers PRIVATE Boost::headers EXPAT::EXPAT fmt::fmt simdjson::simdjson)

file(GLOB sources CONFIGURE_DEPENDS config/*.cpp)
updraft_library(config SOURCES ${sources} USES classad PRIVATE fmt::fmt)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS plan/*.cpp)
updraft_library(plan SOURCES ${sources} USES ads PRIVATE Boost::headers)

updraft_library(json SOURCES json/boost_json.cpp PRIVATE Boost::headers)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cedar/*.cpp)
updraft_library(cedar SOURCES ${sources} USES ads config
  PRIVATE Boost::headers fmt::fmt updraft_json OpenSSL::Crypto Threads::Threads)
