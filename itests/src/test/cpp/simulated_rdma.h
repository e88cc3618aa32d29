// What the simulated driver has for network cards. It is a part of simulated_cuda.cpp.
#pragma once
