// For pocketfft's namespace. Its own cache counts plans, and so could keep most of the heap.

template <class Plan> std::shared_ptr<Plan> recent_plan(size_t length) {
  constexpr size_t MOST_PLANS = 8, MOST_POINTS = 1 << 20;
  // The latest is first.
  static std::vector<std::shared_ptr<Plan>> plans;
  if (length > MOST_POINTS) return std::make_shared<Plan>(length);
  const auto found = std::find_if(plans.begin(), plans.end(),
                                  [&](const auto &plan) { return plan->length() == length; });
  if (found != plans.end()) {
    std::rotate(plans.begin(), found, found + 1);
  } else {
    size_t count = 0, points = length;
    while (count < std::min(plans.size(), MOST_PLANS - 1) &&
           (points += plans[count]->length()) <= MOST_POINTS) {
      count++;
    }
    plans.resize(count);
    plans.insert(plans.begin(), std::make_shared<Plan>(length));
  }
  return plans.front();
}
