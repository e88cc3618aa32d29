// The transfer components that are installed. Where a job needs one, the runtime writes this file anew.
#pragma once

#define OSHMEM_EACH_TRANSFER(EACH, CALL)
