// Messages between two processes. A peer that has died shows as an empty result, not a signal.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "support/files.h"

namespace hone {

class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}
  static Result<std::pair<Channel, Channel>> pair();

  bool send(const nlohmann::json& message) const;
  std::optional<nlohmann::json> receive() const;

  // Hands one end of another channel to the peer.
  bool send_channel(const Channel& channel) const;
  std::optional<Channel> receive_channel() const;

  int descriptor() const { return socket_.get(); }

 private:
  Descriptor socket_;
};

}  // namespace hone
