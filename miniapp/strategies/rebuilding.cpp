#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

class Rebuilding : public Strategy {
 public:
  Rebuilding(const Job& job, StrategyFactory create, Tables tables, int period)
      : job_(job),
        create_(std::move(create)),
        tables_(tables),
        period_(period),
        inner_(create_(job)) {}

  void end() override { inner_->end(); }

  void run(int first, int last) override {
    for (int step = first; step < last; step += period_) {
      const int steps = std::min(period_, last - step);
      if (step > first) fence_all();
      inner_->end();
      inner_.reset();
      job_.launchers.rebuild_tables(tables_);
      inner_ = create_(job_);
      inner_->begin(steps);
      inner_->run(step, step + steps);
    }
  }

  Description describe() const override {
    Description description = inner_->describe();
    description.facts.emplace_back("rebuild", std::int64_t{period_});
    return description;
  }

 private:
  const Job& job_;
  StrategyFactory create_;
  Tables tables_;
  int period_;
  std::unique_ptr<Strategy> inner_;
};

}  // namespace

StrategyFactory rebuilding(StrategyFactory inner, Tables tables, int period) {
  return factory<Rebuilding>(std::move(inner), tables, period);
}

}  // namespace partita
