#include "support/channel.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace hone {
namespace {

// Repeats send or recv until all the bytes have moved.
template <class Transfer>
bool transfer_all(char* data, size_t size, Transfer transfer) {
  while (size > 0) {
    const ssize_t moved = transfer(data, size);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    data += moved;
    size -= moved;
  }
  return true;
}

// One byte with room for one descriptor beside it.
struct Envelope {
  char byte = 0;
  iovec data{.iov_base = &byte, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_name = nullptr,
                .msg_namelen = 0,
                .msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size(),
                .msg_flags = 0};
};

}  // namespace

Result<std::pair<Channel, Channel>> Channel::pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return failure("cannot make a socket pair: {}", std::strerror(errno));
  }
  return std::pair(Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1])));
}

bool Channel::send(const nlohmann::json& message) const {
  std::string bytes(sizeof(uint64_t), '\0');
  nlohmann::json::to_msgpack(message, bytes);
  const uint64_t size = bytes.size() - sizeof size;
  std::memcpy(bytes.data(), &size, sizeof size);
  return transfer_all(bytes.data(), bytes.size(), [&](char* data, size_t count) {
    return ::send(socket_.get(), data, count, MSG_NOSIGNAL);
  });
}

std::optional<nlohmann::json> Channel::receive() const {
  const auto read = [&](char* data, size_t count) { return recv(socket_.get(), data, count, 0); };
  uint64_t size = 0;
  if (!transfer_all(reinterpret_cast<char*>(&size), sizeof size, read)) return {};
  if (size > kMaxFileBytes) return {};
  std::string bytes(size, '\0');
  if (!transfer_all(bytes.data(), size, read)) return {};
  auto message = nlohmann::json::from_msgpack(bytes, true, /*allow_exceptions=*/false);
  if (message.is_discarded()) return {};
  return message;
}

bool Channel::send_channel(const Channel& channel) const {
  Envelope envelope;
  cmsghdr* control = CMSG_FIRSTHDR(&envelope.header);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  control->cmsg_len = CMSG_LEN(sizeof(int));
  const int number = channel.descriptor();
  std::memcpy(CMSG_DATA(control), &number, sizeof number);
  return sendmsg(socket_.get(), &envelope.header, MSG_NOSIGNAL) == 1;
}

std::optional<Channel> Channel::receive_channel() const {
  Envelope envelope;
  if (recvmsg(socket_.get(), &envelope.header, MSG_CMSG_CLOEXEC) != 1) return {};
  const cmsghdr* control = CMSG_FIRSTHDR(&envelope.header);
  if (control == nullptr) return {};
  int number = -1;
  std::memcpy(&number, CMSG_DATA(control), sizeof number);
  return Channel(Descriptor(number));
}

}  // namespace hone
