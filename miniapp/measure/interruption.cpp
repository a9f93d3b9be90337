#include "miniapp/measure/interruption.hpp"

#include <atomic>
#include <chrono>
#include <csignal>

#include "miniapp/backend/ranks.hpp"

namespace partita {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<int> caught_signal = 0;
std::atomic<Clock::time_point> deadly_from = Clock::time_point::max();

// One request can arrive twice: `timeout` signals the process, and then its group.
void note(int signal) {
  const Clock::time_point now = Clock::now();
  if (caught_signal.exchange(signal) == 0) deadly_from = now + std::chrono::seconds(1);
  if (now < deadly_from.load()) return;
  (void)std::signal(signal, SIG_DFL);
  (void)std::raise(signal);
}

}  // namespace

void catch_interruptions() {
  caught_signal = 0;
  deadly_from = Clock::time_point::max();
  struct sigaction action {};
  action.sa_handler = note;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  struct sigaction hang_up {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup still holds
}

void stop_if_interrupted() {
  if (const int signal = ranks::largest(caught_signal.load()); signal != 0)
    throw Interrupted{signal};
}

}  // namespace partita
