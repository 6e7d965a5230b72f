// The calibration scene, and the backend's findings.
#pragma once

#include "PaintoverCore/labels.h"
#include "PaintoverCore/message.h"

namespace paintover {

// A capture that lacks only its images: the camera, and unlit boxes as entities, each with its colour and slot.
Capture calibration_scene();

struct Calibration {
    bool passed = false;
    // A line for each check.
    std::string report;
};

Calibration read_calibration(const Json& header);

}  // namespace paintover
