// The one place where Boost.JSON is compiled, so that no library of Boost has to be installed with us.
#include <boost/json/src.hpp>
