// Each writes a whole pool, of the shape that the table in shapes.cpp describes.
#pragma once

#include "bench/pools/writer.hpp"

namespace updraft::bench {

void write_grid(Writer& pool);
void write_campus(Writer& pool);
void write_fragmented(Writer& pool);
void write_scattered(Writer& pool);

void write_carved(Writer& pool);
void write_retries(Writer& pool);
void write_preempting(Writer& pool);
void write_crowd(Writer& pool);

void write_gpus(Writer& pool);
void write_tier2(Writer& pool);
void write_pilots(Writer& pool);
void write_evictions(Writer& pool);
void write_portal(Writer& pool);

}  // namespace updraft::bench
