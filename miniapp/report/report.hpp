// Writes what a command found, for people and for programs. docs/reports.md describes each format.
#pragma once

#include <filesystem>
#include <ostream>

#include "miniapp/advise/sweep.hpp"
#include "miniapp/backend/machine.hpp"
#include "miniapp/measure/case_run.hpp"
#include "miniapp/measure/inspection.hpp"
#include "miniapp/measure/tuning.hpp"

namespace partita {

struct Report {
  const Case& the_case;
  Machine machine;
  Outcome outcome;
};

void write_summary(std::ostream& out, const Report& report);
void write_text(std::ostream& out, const Report& report);
void write_json(std::ostream& out, const Report& report);
void write_csv(std::ostream& out, const Report& report);
void write_trace(std::ostream& out, const Report& report);

void write_text(std::ostream& out, const Tuning& tuning);
void write_json(std::ostream& out, const Tuning& tuning);

// The case, cut down to the winners, for a file in `folder`.
void write_tuned_case(std::ostream& out, const Tuning& tuning, const std::filesystem::path& folder);

void write_text(std::ostream& out, const Sweep& sweep);
void write_json(std::ostream& out, const Sweep& sweep);

void write_text(std::ostream& out, const Inspection& inspection);
void write_json(std::ostream& out, const Inspection& inspection);

void write_boxes(std::ostream& out, const Inspection& inspection);
// With every box listed, for a file in `folder`.
void write_case(std::ostream& out, const Inspection& inspection,
                const std::filesystem::path& folder);
void write_dot(std::ostream& out, const GraphInspection& inspection);

std::string describe_machine(const Machine& machine);

// For each workload, its time without the library and with it.
void print_gains(std::ostream& out, const Report& report);

// Its size, what it was read as, and its own settings.
void print_layout(std::ostream& out, const Case& the_case);

// Those that failed, or else the others, by their reason.
void print_skipped(std::ostream& out, const Comparison& comparison, bool failed);

// Wrong answers and failures, with those on each level.
void print_faults(std::ostream& out, const Comparison& comparison);

std::vector<KernelKind> kernels_in(const Comparison& comparison);  // the lambda first
std::string heading_of(KernelKind kernel, const Comparison& comparison);

// What a reader should know before trusting the figures.
// The second adds those about single strategies.
std::vector<std::string> notes_on_data(const Comparison& comparison, const Machine& machine);
std::vector<std::string> notes_on(const Comparison& comparison, const Machine& machine);
std::vector<std::string> notes_on(const Report& report);

// A result's rates. Each is missing where it has no meaning.
struct Rates {
  std::optional<double> bytes_per_second;
  std::optional<double> items_per_second;
  std::optional<double> share_of_limit;
};

Rates rates_of(const Result& result, const Comparison& comparison);

// A report's notes. Every figure rests on what was assumed of the input, so that comes first.
void print_assumptions(std::ostream& out, const Report& report);
void print_other_notes(std::ostream& out, const Report& report);

}  // namespace partita
