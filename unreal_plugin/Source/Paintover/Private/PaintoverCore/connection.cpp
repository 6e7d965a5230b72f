#include "PaintoverCore/connection.h"

#include <algorithm>
#include <cstdlib>

namespace paintover {
namespace {

// An engine's socket cannot be woken from another thread, so this is also the longest that a frame waits to leave.
constexpr int kWaitMs = 2;
constexpr size_t kChunkBytes = size_t{256} << 10;
constexpr int kChunksPerPump = 16;
constexpr const char* kHostLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";

bool made_of(const std::string& text, const char* letters) { return text.find_first_not_of(letters) == std::string::npos; }

}  // namespace

std::optional<Address> parse_address(const std::string& text) {
    const size_t colon = text.rfind(':');
    if (text.rfind("tcp://", 0) != 0 || colon < 7) return std::nullopt;
    std::string host = text.substr(6, colon - 6);
    const std::string port = text.substr(colon + 1);
    if (host == "localhost") host = "127.0.0.1";
    const bool bracketed = host.size() > 2 && host.front() == '[' && host.back() == ']';
    if (bracketed) host = host.substr(1, host.size() - 2);
    const bool named = !bracketed && !made_of(host, "0123456789.");
    const bool well_formed = bracketed ? made_of(host, "0123456789abcdefABCDEF:.")
                             : named   ? made_of(host, kHostLetters)
                                       : std::count(host.begin(), host.end(), '.') == 3;
    if (!well_formed || port.size() > 5 || !made_of(port, "0123456789")) return std::nullopt;
    const int number = std::atoi(port.c_str());
    if (number < 1 || number > 65535) return std::nullopt;
    return Address{host, number, named};
}

Connection::Connection(std::unique_ptr<Socket> socket) : socket_(std::move(socket)), scratch_(kChunkBytes) {
    unsent_.push_back(share(zmtp_opening()));
}

void Connection::queue(const Parts& message) {
    for (size_t at = 0; at < message.size(); ++at) {
        unsent_.push_back(share(zmtp_part_head(message[at]->size(), at + 1 < message.size())));
        if (!message[at]->empty()) unsent_.push_back(message[at]);
    }
}

bool Connection::pump() {
    if (!established_) {
        // Some systems fail a read or a write while the socket is still connecting.
        established_ = socket_->wait(Socket::Until::writable, kWaitMs);
        if (!established_) return true;
    }
    if (idle() && !decoder_.pong.empty()) {
        unsent_.push_back(share(decoder_.pong));
        decoder_.pong.clear();
    }
    socket_->wait(idle() ? Socket::Until::readable : Socket::Until::either, kWaitMs);
    return read_some() && write_some();
}

bool Connection::write_some() {
    for (int turn = 0; turn < kChunksPerPump && !idle(); ++turn) {
        const Bytes& first = *unsent_.front();
        const size_t offered = std::min(first.size() - sent_of_first_, kChunkBytes);
        const int written = socket_->write(first.data() + sent_of_first_, static_cast<int>(offered));
        if (written <= 0) return written == 0;
        sent_of_first_ += static_cast<size_t>(written);
        if (sent_of_first_ == first.size()) {
            unsent_.pop_front();
            sent_of_first_ = 0;
        }
    }
    return true;
}

bool Connection::read_some() {
    for (int turn = 0; turn < kChunksPerPump && decoder_.messages.empty(); ++turn) {
        const int count = socket_->read(scratch_.data(), static_cast<int>(scratch_.size()));
        if (count <= 0) return count == 0;
        received_at_s_ = now_s();
        if (!decoder_.feed(scratch_.data(), static_cast<size_t>(count))) return false;
    }
    return true;
}

}  // namespace paintover
