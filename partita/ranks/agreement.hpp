// Makes all ranks succeed or fail together. Every rank makes each of these calls.
#pragma once

#include <exception>
#include <functional>

#include "partita/ranks/communicator.hpp"

namespace partita::detail {

// FNV-1a.
class Digest {
 public:
  void add(std::int64_t word) { value_ = (value_ ^ static_cast<std::uint64_t>(word)) * prime; }
  std::uint64_t value() const { return value_ ^ value_ >> 32; }

 private:
  static constexpr std::uint64_t prime = 0x100000001b3;
  std::uint64_t value_ = 0xcbf29ce484222325;
};

// The text of the first rank whose text is not empty.
std::string first_text(Communicator& ranks, std::string own);

// Throws on every rank if any has an error. A rank that has one throws its own.
void throw_together(Communicator& ranks, const std::exception_ptr& own);

// Does this rank's work, and throws on every rank if that does on any.
void fail_together(Communicator& ranks, const std::function<void()>& work);

// "rank 3 failed: ...". This call alone is local.
std::string failure_text(const Communicator& ranks, const std::exception_ptr& error);

// Something that all ranks must be given alike: a list of items of `width` numbers.
struct SharedInput {
  std::string name;  // of an item, such as "box"
  int width;
  std::vector<std::int64_t> numbers;
  std::function<std::string(const std::int64_t* item)> text = {};  // or else the numbers
  const char* plural = nullptr;                                    // if there may be several items
};

// Says which item differs first between ranks, or is empty if none does.
std::string disagreement(Communicator& ranks, const std::vector<SharedInput>& inputs);

}  // namespace partita::detail
