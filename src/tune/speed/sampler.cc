#include "tune/speed/sampler.h"

#include <elf.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace hone {
namespace {

constexpr size_t kDataPages = 32;

size_t page_bytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

// Zero beyond the end.
template <class Value>
Value read_at(std::string_view bytes, uint64_t offset) {
  Value value{};
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset) {
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  }
  return value;
}

std::string text_at(std::string_view bytes, uint64_t offset) {
  bytes.remove_prefix(std::min<uint64_t>(offset, bytes.size()));
  return std::string(bytes.substr(0, bytes.find('\0')));
}

}  // namespace

// Children inherit the events, and each one's begin when it starts a program.
Sampler::Sampler(double period_seconds) : period_(period_seconds) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = static_cast<uint64_t>(period_seconds * 1e9);
  event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
  event.disabled = event.inherit = event.enable_on_exec = event.mmap = 1;
  event.exclude_kernel = event.exclude_hv = 1;
  for (long core = 0; core < sysconf(_SC_NPROCESSORS_CONF); ++core) {
    Descriptor source(
        static_cast<int>(syscall(SYS_perf_event_open, &event, 0, core, -1, PERF_FLAG_FD_CLOEXEC)));
    void* buffer = mmap(nullptr, (1 + kDataPages) * page_bytes(), PROT_READ | PROT_WRITE,
                        MAP_SHARED, source.get(), 0);
    if (buffer != MAP_FAILED) buffers_.emplace_back(std::move(source), static_cast<char*>(buffer));
  }
}

Sampler::~Sampler() {
  for (const auto& [source, buffer] : buffers_) munmap(buffer, (1 + kDataPages) * page_bytes());
}

void Sampler::drain() {
  const size_t size = kDataPages * page_bytes();
  for (const auto& [source, buffer] : buffers_) {
    auto* control = reinterpret_cast<perf_event_mmap_page*>(buffer);
    const uint64_t head = std::atomic_ref(control->data_head).load(std::memory_order_acquire);
    const size_t begin = control->data_tail % size;
    const size_t length = head - control->data_tail;
    std::string bytes(buffer + page_bytes() + begin, std::min(length, size - begin));
    bytes.append(buffer + page_bytes(), length - bytes.size());
    std::atomic_ref(control->data_tail).store(head, std::memory_order_release);
    for (size_t at = 0; at < bytes.size();) {
      const auto header = read_at<perf_event_header>(bytes, at);
      if (header.size < sizeof header) break;
      take(header.type,
           std::string_view(bytes).substr(at + sizeof header, header.size - sizeof header));
      at += header.size;
    }
  }
}

// The layouts are those of perf_event_open(2).
void Sampler::take(uint32_t type, std::string_view record) {
  if (type == PERF_RECORD_SAMPLE) {
    ++hits_[{read_at<uint32_t>(record, 8), read_at<uint64_t>(record, 0)}];
  } else if (type == PERF_RECORD_MMAP) {
    mappings_.push_back({.process = read_at<uint32_t>(record, 0),
                         .address = read_at<uint64_t>(record, 8),
                         .length = read_at<uint64_t>(record, 16),
                         .offset = read_at<uint64_t>(record, 24),
                         .path = text_at(record, 32)});
  }
}

Samples Sampler::samples() const {
  Samples samples;
  for (const auto& [place, count] : hits_) {
    const auto [process, address] = place;
    // A process that was only forked has its parent's mappings.
    const Mapping* found = nullptr;
    for (const Mapping& mapping : mappings_) {
      if (address - mapping.address >= mapping.length) continue;
      if (found == nullptr || mapping.process == process) found = &mapping;
    }
    if (found == nullptr) continue;
    samples[found->path][address - found->address + found->offset] +=
        period_ * static_cast<double>(count);
  }
  return samples;
}

std::map<std::string, double> by_function(const fs::path& program,
                                          const std::map<uint64_t, double>& samples) {
  const std::string file = read_file(program).value_or("");
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  const auto section = [&](uint64_t index) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + (index * sizeof(Elf64_Shdr)));
  };
  std::map<std::string, double> seconds;
  for (unsigned index = 0; header.e_ident[EI_CLASS] == ELFCLASS64 && index < header.e_shnum;
       ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_SYMTAB) continue;
    for (uint64_t at = 0; at < std::min(table.sh_size, file.size()); at += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(file, table.sh_offset + at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      const Elf64_Shdr code = section(symbol.st_shndx);
      const uint64_t begin = symbol.st_value - code.sh_addr + code.sh_offset;
      double sum = 0;
      for (auto hit = samples.lower_bound(begin);
           hit != samples.end() && hit->first - begin < symbol.st_size; ++hit) {
        sum += hit->second;
      }
      if (sum > 0) seconds[text_at(file, section(table.sh_link).sh_offset + symbol.st_name)] += sum;
    }
  }
  return seconds;
}

}  // namespace hone
