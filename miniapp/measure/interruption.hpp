// Lets a run that is told to stop report what it has found so far.
#pragma once

namespace partita {

// Ends a run early, from wherever it has got to.
struct Interrupted {
  int signal;
};

// From now on, SIGINT, SIGTERM and (except under nohup) SIGHUP are only noted. A further one that
// comes a second or more after the first ends the process.
void catch_interruptions();

// Throws Interrupted on every rank, if any has noted a signal.
void stop_if_interrupted();

}  // namespace partita
