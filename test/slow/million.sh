# The sanitizer's quarantine of freed memory would look like growth.
ASAN_OPTIONS=quarantine_size_mb=0:detect_leaks=0 exec "${BUILD:-build}/test/slow/million"
