updraft_library(base SOURCES base/*.cpp PRIVATE fmt::fmt ZLIB::ZLIB)

updraft_library(classad SOURCES classad/*.cpp USES base PRIVATE fmt::fmt PkgConfig::pcre2)
target_compile_definitions(updraft_classad PRIVATE PCRE2_CODE_UNIT_WIDTH=8)

updraft_library(ads SOURCES ads/*.cpp USES classad workers PRIVATE EXPAT::EXPAT fmt::fmt simdjson::simdjson)
target_link_libraries(updraft_ads PUBLIC Boost::headers)
updraft_library(config SOURCES config/*.cpp USES classad PRIVATE fmt::fmt)
updraft_library(plan SOURCES plan/*.cpp USES ads)
updraft_library(json SOURCES json/boost_json.cpp PRIVATE Boost::headers)

updraft_library(cedar SOURCES cedar/*.cpp USES ads config
  PRIVATE Boost::headers fmt::fmt updraft_json OpenSSL::Crypto Threads::Threads)
