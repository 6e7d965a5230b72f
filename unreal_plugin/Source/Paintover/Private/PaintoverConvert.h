// Between the engine's types and the core's. The core's types stay in standard containers, because the engine's
// containers move their elements with memcpy.
#pragma once

#include "CoreMinimal.h"
#include "PaintoverCore/capture.h"
#include "PaintoverCore/labels.h"
#include "PaintoverTypes.h"

namespace PaintoverConvert
{
inline std::string ToCore(const FString& Text) { return TCHAR_TO_UTF8(*Text); }
inline paintover::Vec3 ToCore(const FVector& Vector) { return {Vector.X, Vector.Y, Vector.Z}; }
inline paintover::Label ToCore(EPaintoverClass Kind) { return static_cast<paintover::Label>(Kind); }
inline std::string ToCore(EPaintoverColor Color) { return paintover::proxy_color_name(static_cast<int>(Color) - 1); }

/** Without its scale. */
inline paintover::Pose ToCore(const FTransform& Transform)
{
    const FQuat Rotation = Transform.GetRotation();
    return {ToCore(Transform.GetLocation()), ToCore(Rotation.GetAxisX()), ToCore(Rotation.GetAxisY()), ToCore(Rotation.GetAxisZ())};
}

inline FString ToEngine(const std::string& Text) { return FString(UTF8_TO_TCHAR(Text.c_str())); }
inline FVector ToEngine(const paintover::Vec3& Vector) { return FVector(Vector.x, Vector.y, Vector.z); }

inline FTransform ToEngine(const paintover::Pose& Pose)
{
    const FQuat Rotation = FRotationMatrix::MakeFromXZ(ToEngine(Pose.forward), ToEngine(Pose.up)).ToQuat();
    return FTransform(Rotation, ToEngine(Pose.position));
}
}
