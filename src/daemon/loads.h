#ifndef STEWARD_DAEMON_LOADS_H
#define STEWARD_DAEMON_LOADS_H

// `reload` and `scale`, one at a time: read, validate, and only then change what runs.

#include "daemon/daemon.h"

Loads *loads_new(void);
// Backend.load.
void loads_request(Call *call, const LoadOrder *order);
// A scale lapses when its program goes, or the file gives that another numprocs. The extent is
// NULL as Steward starts, when a program may be missing only because its file is out of reach.
void loads_prune_scales(Scales *scales, const Config *config, const Extent *extent);

#endif
