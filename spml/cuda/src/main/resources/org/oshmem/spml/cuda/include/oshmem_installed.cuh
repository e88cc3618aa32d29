// Lists the installed transfer components. This is the empty default; where transfers are needed, the runtime generates
// the file.
#pragma once

#define OSHMEM_EACH_TRANSFER(EACH, CALL)
