#include "partita/ranks/agreement.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace partita::detail {
namespace {

using Numbers = std::vector<std::int64_t>;

Numbers from_first_rank(Communicator& ranks, const Numbers& own) {
  std::string bytes(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(own[0]));
  ranks.broadcast(bytes, 0);
  Numbers first(bytes.size() / sizeof(own[0]));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(first.data()));
  return first;
}

std::string text_of(const SharedInput& input, const std::int64_t* item) {
  if (input.text) return input.text(item);
  std::string text;
  for (int n = 0; n < input.width; ++n) text += (n > 0 ? ", " : "") + std::to_string(item[n]);
  return input.width > 1 ? "{" + text + "}" : text;
}

std::string difference(const SharedInput& input, const Numbers& first, int rank) {
  const auto on_both = [&](const std::string& theirs, const std::string& ours) {
    return " is " + theirs + " on rank 0, but " + ours + " on rank " + std::to_string(rank);
  };
  const Numbers& own = input.numbers;
  if (own == first) return "";
  if (own.size() != first.size())
    return std::string("the number of ") + input.plural +
           on_both(std::to_string(first.size() / input.width),
                   std::to_string(own.size() / input.width));
  const auto item =
      (std::mismatch(own.begin(), own.end(), first.begin()).first - own.begin()) / input.width;
  return input.name + (input.plural != nullptr ? " " + std::to_string(item) : "") +
         on_both(text_of(input, &first[item * input.width]),
                 text_of(input, &own[item * input.width]));
}

}  // namespace

std::string first_text(Communicator& ranks, std::string own) {
  std::vector<double> from_the_end{own.empty() ? 0.0 : ranks.size() - ranks.rank()};
  ranks.keep_largest(from_the_end);
  if (from_the_end[0] > 0) ranks.broadcast(own, ranks.size() - static_cast<int>(from_the_end[0]));
  return own;
}

std::string failure_text(const Communicator& ranks, const std::exception_ptr& error) {
  std::string failed = "rank " + std::to_string(ranks.rank()) + " failed";
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return failed + ": " + known.what();
  } catch (...) {
    return failed;
  }
}

void throw_together(Communicator& ranks, const std::exception_ptr& own) {
  const std::string cause = first_text(ranks, own ? failure_text(ranks, own) : "");
  if (own) std::rethrow_exception(own);
  if (!cause.empty()) throw std::runtime_error("partita: " + cause);
}

void fail_together(Communicator& ranks, const std::function<void()>& work) {
  std::exception_ptr own;
  try {
    work();
  } catch (...) {
    own = std::current_exception();
  }
  throw_together(ranks, own);
}

// Only digests travel, unless they differ.
std::string disagreement(Communicator& ranks, const std::vector<SharedInput>& inputs) {
  Numbers digests;
  for (const SharedInput& input : inputs) {
    Digest digest;
    for (const std::int64_t number : input.numbers) digest.add(number);
    digests.push_back(static_cast<std::int64_t>(digest.value()));
  }
  const Numbers first = from_first_rank(ranks, digests);
  std::vector<double> differs(inputs.size());
  for (std::size_t n = 0; n < inputs.size(); ++n) differs[n] = digests[n] != first[n] ? 1 : 0;
  ranks.keep_largest(differs);
  for (std::size_t n = 0; n < inputs.size(); ++n)
    if (differs[n] > 0)
      return first_text(
          ranks, difference(inputs[n], from_first_rank(ranks, inputs[n].numbers), ranks.rank()));
  return "";
}

}  // namespace partita::detail
