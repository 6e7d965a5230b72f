#pragma once

#include "PaintoverCore/connection.h"

/** The core's `SocketFactory`, on the engine's sockets. */
std::unique_ptr<paintover::Socket> PaintoverOpenSocket(const paintover::Address& Address);

/** The client name and the token that a hello carries. */
std::string PaintoverClientName();
std::string PaintoverToken();

/** The backend's address: -PaintoverAddress= on the command line, or else the project's setting. */
std::string PaintoverAddress();
