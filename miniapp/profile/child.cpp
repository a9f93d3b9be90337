#include "miniapp/profile/child.hpp"

#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace partita::profile {
namespace {

// Under OMP_PROC_BIND, the OpenMP library pins this process to one CPU as it loads, and a child
// would inherit that. A preinit function runs before any library's.
cpu_set_t first_cpus;
void note_cpus(int, char**, char**) { sched_getaffinity(0, sizeof(first_cpus), &first_cpus); }
[[gnu::section(".preinit_array"), gnu::used]] void (*run_first)(int, char**, char**) = note_cpus;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(std::map<std::string, std::string> variables) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::size_t equals = text.find('=');
    variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(name + '=' += value);
  return entries;
}

}  // namespace

Ending run_child(std::vector<std::string> command, std::map<std::string, std::string> variables) {
  std::vector<std::string> environment = environment_with(std::move(variables));
  sigset_t awaited;
  sigset_t usual;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&awaited, signal);
  (void)std::signal(SIGCHLD, SIG_DFL);  // were it ignored, the status would be lost
  sigprocmask(SIG_BLOCK, &awaited, &usual);

  cpu_set_t own_cpus;
  sched_getaffinity(0, sizeof(own_cpus), &own_cpus);
  sched_setaffinity(0, sizeof(first_cpus), &first_cpus);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &usual);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), nullptr, &attributes,
                                 pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  sched_setaffinity(0, sizeof(own_cpus), &own_cpus);

  int status = 0;
  while (error == 0 && waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t sender{};
    const int signal = sigwaitinfo(&awaited, &sender);
    // What a terminal sends has reached the child already.
    if (signal > 0 && signal != SIGCHLD && sender.si_code != SI_KERNEL) kill(child, signal);
  }
  const timespec at_once{};
  while (sigtimedwait(&awaited, nullptr, &at_once) > 0) continue;
  sigprocmask(SIG_SETMASK, &usual, nullptr);

  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

}  // namespace partita::profile
