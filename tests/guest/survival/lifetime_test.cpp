// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Threads, processes and the module itself ending at awkward moments.
#include <linux/io_uring.h>

#include <optional>

#include "guest.hpp"
#include "support/kernel_share.hpp"

namespace survival {
namespace {

using Lifetime = Survival;

constexpr unsigned inheriting = counting_self | ARMPMU_OPEN_INHERIT;

void churn() {
  for (unsigned i = 0;; ++i) {
    const Reader reader;
    const Set family({instructions(), software(ARMPMU_CPU_MIGRATIONS)}, inheriting);
    std::thread([i] {
      pin_to(i % 3);
      Reader().region_is_right();
    }).join();
    family.read();
  }
}

TEST_F(Lifetime, KillAtAnyMomentFreesEverything) {
  for (unsigned i = 0; i < 60; ++i) {
    // Half of the victims take and return the lease themselves.
    std::optional<Reader> bystander;
    if (i % 2 == 0)
      bystander.emplace();
    const pid_t victim = spawn([] {
      pin_to(1);
      churn();
    });
    usleep(i * 53);
    kill(victim, SIGKILL);
    ASSERT_EQ(outcome_of(victim), -SIGKILL);
    EXPECT_TRUE(!bystander || bystander->region_is_right());
    ASSERT_EQ(info().set_count, bystander ? 1U : 0U);
  }
}

// Freeing these pages takes the kernel over a million instructions.
TEST_F(Lifetime, ACountEndsBeforeTheAddressSpaceIsTornDown) {
  constexpr unsigned child = 1;
  constexpr std::size_t size = std::size_t{128} << 20;
  const Set family({instructions(ARMPMU_EVENT_KERNEL)}, inheriting | ARMPMU_OPEN_KEEP_THREADS);
  const Memory at_exit(sizeof(std::uint64_t), MAP_SHARED | MAP_ANONYMOUS);
  ASSERT_EQ(in_child([&] {
              const Memory pages(size);
              madvise(pages.as<char>(), size, MADV_NOHUGEPAGE);
              for (std::size_t at = 0; at < size; at += getpagesize())
                pages.as<volatile char>()[at] = 1;
              *at_exit.as<std::uint64_t>() = family.read(nullptr, child)[0].value;
              _exit(0);
            }),
            0);
  EXPECT_LT(family.read(nullptr, child)[0].value - *at_exit.as<std::uint64_t>(),
            kernel_share(100000));
}

// The kernel makes such a thread without a fork().
TEST_F(Lifetime, AWorkerOfIoUringIsFollowed) {
  io_uring_params layout{};
  const File ring(static_cast<int>(syscall(SYS_io_uring_setup, 1, &layout)));
  ASSERT_EQ(ring.error(), 0);
  if ((layout.features & IORING_FEAT_NATIVE_WORKERS) == 0)
    GTEST_SKIP() << "this kernel's workers belong to no process";
  const Set family({instructions(0)}, inheriting | ARMPMU_OPEN_KEEP_THREADS);
  EXPECT_EQ(in_child([&] {
              const auto map = [&](off_t offset) {
                return static_cast<char*>(
                    mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd(), offset));
              };
              // A request of zeros does nothing, and the queue's first place names it.
              reinterpret_cast<io_uring_sqe*>(map(IORING_OFF_SQES))->flags = IOSQE_ASYNC;
              *reinterpret_cast<unsigned*>(map(IORING_OFF_SQ_RING) + layout.sq_off.tail) = 1;
              EXPECT_EQ(syscall(SYS_io_uring_enter, ring.fd(), 1, 1, IORING_ENTER_GETEVENTS, 0, 0),
                        1);
            }),
            0);
  armpmu_read worker{};
  EXPECT_GT(family.read(&worker, 2)[0].value, 0U);
  EXPECT_TRUE(std::string(worker.name).starts_with("iou-wrk")) << worker.name;
}

TEST_F(Lifetime, ExecFromAThreadThatIsNotTheLeaderIsFollowed) {
  const Set family({increments()}, inheriting | ARMPMU_OPEN_KEEP_THREADS);
  EXPECT_EQ(in_child([] {
              Reader().fire(7);
              std::thread([] {
                const Reader reader;
                reader.fire(11);
                execl("./read-regions", "read-regions", "3", nullptr);
              }).join();
            }),
            0);
  armpmu_read state{};
  EXPECT_EQ(family.read(&state)[0].value, 7 + 11 + 3 * Reader::fires);
  EXPECT_EQ(state.member_count, 3U);
  EXPECT_EQ(state.lost_threads, 0U);
}

TEST_F(Lifetime, ANewThreadNeverOwnsAnEndedThreadsPage) {
  for (unsigned i = 0; i < 50; ++i) {
    std::optional<Reader> reader;
    std::uintptr_t first = 0;
    std::thread([&] {
      pin_to(i % 2);
      first = armpmu_native_thread_pointer();
      reader.emplace().fire(3);
    }).join();
    std::thread([&] {
      ASSERT_EQ(armpmu_native_thread_pointer(), first);
      EXPECT_EQ(reader->page()->owner, 0U);
    }).join();
    EXPECT_EQ(reader->set().value(), 3U);
  }
}

TEST_F(Lifetime, RenamingARunningSiblingLeavesBothCountsAlone) {
  std::atomic<pid_t> sibling{0};
  const Reader reader;
  const Set sampling({sampled(software(ARMPMU_CPU_CLOCK), 1000000)}, counting_self, with_rings());
  const Background other([&] {
    pin_to(1);
    const Reader own;
    sibling = gettid();
    EXPECT_TRUE(own.region_is_right([] { spin(200000); }));
  });
  while (sibling == 0)
    usleep(100);
  const std::string name = "/proc/self/task/" + std::to_string(sibling) + "/comm";
  for (int i = 0; i < 50; ++i) {
    EXPECT_TRUE(reader.region_is_right([&] { EXPECT_TRUE(write_file(name, "renamed")); }));
    usleep(50);
  }
}

TEST_F(Lifetime, UnloadingIsRefusedWhileInUse) {
  std::optional<Memory> rings;
  {
    const Set set({sampled(cycles(), 1000000)}, counting_self, with_rings());
    EXPECT_EQ(unload(), EWOULDBLOCK);
    rings.emplace(ARMPMU_RING_HEADER_SIZE, MAP_SHARED, set.fd());
  }
  EXPECT_EQ(unload(), EWOULDBLOCK);
}

// Kilobytes of the kernel's own memory, once what waits for a grace period has been freed.
long kernel_memory() {
  usleep(200000);
  write_file("/proc/sys/vm/drop_caches", "2");
  usleep(200000);
  return number_in("/proc/meminfo", "SUnreclaim:") + number_in("/proc/meminfo", "VmallocUsed:") +
         number_in("/proc/meminfo", "Percpu:");
}

void cycle_module(int times) {
  for (int i = 0; i < times; ++i) {
    ASSERT_TRUE(Reader().region_is_right());
    ASSERT_EQ(unload(), 0);
    load();
  }
}

// This sees a leak of a few kilobytes a cycle; kmemleak, on the debug kernel, sees any.
TEST_F(Lifetime, TwoHundredLoadsLeakNothing) {
  cycle_module(10);
  const long before = kernel_memory();
  cycle_module(200);
  const bool kasan_holds_freed_memory = access("/sys/kernel/debug/kmemleak", F_OK) == 0;
  if (!kasan_holds_freed_memory) {
    EXPECT_LT(kernel_memory() - before, 400);
  }
}

TEST_F(Lifetime, PerfCountsAfterUnloading) {
  EXPECT_TRUE(Reader().region_is_right());
  ASSERT_EQ(unload(), 0);
  const PerfEvent perf({.pinned = true});
  spin(10000);
  const std::uint64_t unloaded = perf.read().value;
  EXPECT_GE(unloaded, 20000U);
  load();
  spin(10000);
  EXPECT_GE(perf.read().value, unloaded + 20000) << "loading disturbed perf";
}

}  // namespace
}  // namespace survival
