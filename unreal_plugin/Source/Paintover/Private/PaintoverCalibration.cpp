#include "Internal/PaintoverCalibration.h"

#include "AssetCompilingManager.h"
#include "PaintoverConvert.h"
#include "PaintoverCore/previewer.h"
#include "PaintoverCore/shapes.h"
#include "PaintoverMaterials.h"
#include "PaintoverProxyWorld.h"
#include "PaintoverSocket.h"
#include "ProceduralMeshComponent.h"

struct FPaintoverCalibration::FState
{
    // These first frames are drawn from elsewhere, so that a pass that lags a frame fails the check.
    static constexpr int32 WarmUpFrames = 8;

    paintover::Previewer Previewer{{PaintoverAddress(), PaintoverClientName(), PaintoverToken(), 0}, &PaintoverOpenSocket};
    FPaintoverProxyWorld ProxyWorld{false};
    FPaintoverCapturer Capturer{[this](paintover::Capture Done)
    {
        if (Done.time_s > 0.0)
        {
            Previewer.calibrate(std::move(Done));
        }
    }};
    FPaintoverPassSet PassSet = ProxyWorld.MakePassSet();
    int32 Drawn = 0;

    std::string Build()
    {
        for (const paintover::Entity& Box : paintover::calibration_scene().entities)
        {
            const paintover::Triangles Corners = paintover::shape_triangles("box", Box.size);
            UProceduralMeshComponent* Mesh = ProxyWorld.Add(Corners, *paintover::srgb_of(Box.color), PaintoverConvert::ToEngine(Box.pose));
            if (!Mesh)
            {
                return PaintoverMaterials::Missing;
            }
            PassSet.StencilValues.push_back({Mesh, Box.slot});
        }
        return {};
    }

    std::string Draw()
    {
        FAssetCompilingManager::Get().FinishAllCompilation();
        paintover::Capture Capture = paintover::calibration_scene();
        if (Drawn++ < WarmUpFrames)
        {
            Capture.camera.pose.position.z += 40.0;
        }
        else
        {
            Capture.time_s = 1.0;
        }
        return Capturer.Draw(std::move(Capture), {PassSet});
    }
};

FPaintoverCalibration::FPaintoverCalibration() : State(MakeUnique<FState>()) {}

FPaintoverCalibration::~FPaintoverCalibration() = default;

bool FPaintoverCalibration::Tick(bool& bOutPassed, FString& OutReport)
{
    State->Capturer.Readback.Poll();
    std::string Fault = State->PassSet.StencilValues.empty() ? State->Build() : std::string();
    if (Fault.empty() && State->Drawn <= FState::WarmUpFrames && State->Capturer.Readback.HasRoom())
    {
        Fault = State->Draw();
    }
    std::optional<paintover::Calibration> Result = State->Previewer.take_calibration();
    if (!Fault.empty())
    {
        Result = paintover::Calibration{false, Fault};
    }
    if (Result)
    {
        bOutPassed = Result->passed;
        OutReport = PaintoverConvert::ToEngine(Result->report);
    }
    return Result.has_value();
}
