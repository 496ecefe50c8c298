target_sources(berth PRIVATE tools/profile/hooks.cpp)
