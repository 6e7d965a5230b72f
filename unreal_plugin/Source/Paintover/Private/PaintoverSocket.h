#pragma once

#include "PaintoverCore/connection.h"

/** The core's `Dialler`, on the engine's sockets. */
std::unique_ptr<paintover::Socket> PaintoverDial(const paintover::Address& Address);

/** What a hello says of this end. */
std::string PaintoverClientName();
std::string PaintoverToken();

/** The backend's address: -PaintoverAddress= on the command line, or else the project's setting. */
std::string PaintoverAddress();
