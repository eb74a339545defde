for format in xml json; do
  program --gtest_output=$format:report
  cat report
  program --gtest_output=$format:report --gtest_list_tests
  cat report
done
program --gtest_shuffle --gtest_random_seed=7 --gtest_repeat=2 --gtest_color=yes
program --gtest_filter='Out*:*/?-*Throws*' --gtest_also_run_disabled_tests --gtest_print_time=0
program --gtest_fail_fast
echo --gtest_brief=1 > flags
program --gtest_flagfile=flags
GTEST_TOTAL_SHARDS=3 GTEST_SHARD_INDEX=1 program
program --help
