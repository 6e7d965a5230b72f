#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "host.h"

namespace host {
namespace {

class PosixSocket final : public Socket {
public:
    explicit PosixSocket(int descriptor) : descriptor_(descriptor) {}
    ~PosixSocket() override { close(descriptor_); }

    bool wait(Until until, int milliseconds) override {
        const int events = (until != Until::writable ? POLLIN : 0) | (until != Until::readable ? POLLOUT : 0);
        pollfd watched{descriptor_, static_cast<short>(events), 0};
        return poll(&watched, 1, milliseconds) > 0;
    }

    int write(const uint8_t* data, int size) override {
        return moved(send(descriptor_, data, static_cast<size_t>(size), MSG_NOSIGNAL));
    }

    int read(uint8_t* data, int size) override { return moved(recv(descriptor_, data, static_cast<size_t>(size), 0)); }

private:
    static int moved(ssize_t count) {
        return count > 0 ? static_cast<int>(count) : count < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
    }

    const int descriptor_;
};

}  // namespace

std::unique_ptr<Socket> open_socket(const Address& address) {
    addrinfo hints{}, *found = nullptr;
    hints.ai_flags = AI_NUMERICHOST;
    hints.ai_socktype = SOCK_STREAM;
    if (getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found) != 0) return nullptr;
    const int descriptor = socket(found->ai_family, SOCK_STREAM, 0), on = 1;
    auto opened = std::make_unique<PosixSocket>(descriptor);
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(descriptor, found->ai_addr, found->ai_addrlen) != 0 && errno != EINPROGRESS) opened.reset();
    freeaddrinfo(found);
    return opened;
}

}  // namespace host
