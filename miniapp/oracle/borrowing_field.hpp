// An oracle's storage. It shares nothing with the mirrors and messages that it checks.
#pragma once

#include <map>

#include "miniapp/backend/ranks.hpp"
#include "partitions/layout.hpp"

namespace partita {

// A field of a rank's own boxes, and of the parts of other ranks' boxes that it borrows.
class BorrowingField {
 public:
  explicit BorrowingField(const Layout& own) : own_(own), kept_(own.whole().size()) {
    for (int p = 0; p < own.size(); ++p) keep(own.number_in_whole(p), own[p].box);
  }

  // Before settle(). Partitions are numbered as in the whole layout.
  void borrow(int partition, const Box& cells) {
    if (own_.share() == nullptr || own_.share()->owners[partition] == own_.share()->rank) return;
    const auto entry = borrowed_.try_emplace(partition, cells).first;
    entry->second = hull(entry->second, cells);
  }

  void settle() {
    wanted_.resize(ranks::count());
    for (const auto& [partition, cells] : borrowed_) {
      keep(partition, cells);
      if (!own_.stands_alone())
        wanted_[own_.share()->owners[partition]].push_back({partition, cells});
    }
    lent_ = ranks::trade(wanted_);
  }

  std::int64_t size() const { return size_; }  // the own cells come first

  std::int64_t place(int partition, const Point& cell) const {
    return kept_[partition].start + offset_in(kept_[partition].cells, cell);
  }

  // Gives them value_of(cell), which they keep if their ranks do not run.
  template <class ValueOf>
  void start_borrowed(double* values, const ValueOf& value_of) const {
    for (const auto& loan : borrowed_)
      for_each_point(loan.second,
                     [&](const Point& cell) { values[place(loan.first, cell)] = value_of(cell); });
  }

  // Fetches the borrowed cells from the ranks that run.
  void refresh(double* values) const {
    std::vector<std::vector<double>> replies(ranks::count());
    for (int rank = 0; rank < ranks::count(); ++rank)
      for_each_place(lent_[rank], [&](std::int64_t at) { replies[rank].push_back(values[at]); });
    replies = ranks::trade(replies);
    for (int rank = 0; rank < ranks::count(); ++rank) {
      auto next = replies[rank].begin();
      for_each_place(wanted_[rank], [&](std::int64_t at) { values[at] = *next++; });
    }
  }

 private:
  struct Kept {
    Box cells;
    std::int64_t start;
  };
  struct Loan {
    std::int64_t partition;
    Box cells;
  };

  void keep(int partition, const Box& cells) {
    kept_[partition] = {cells, size_};
    size_ += cells.cells();
  }

  template <class Visit>
  void for_each_place(const std::vector<Loan>& loans, const Visit& visit) const {
    for (const Loan& loan : loans)
      for_each_point(loan.cells, [&](const Point& cell) {
        visit(place(static_cast<int>(loan.partition), cell));
      });
  }

  const Layout& own_;
  std::vector<Kept> kept_;
  std::int64_t size_ = 0;
  std::map<int, Box> borrowed_;
  std::vector<std::vector<Loan>> wanted_;  // by rank
  std::vector<std::vector<Loan>> lent_;
};

}  // namespace partita
