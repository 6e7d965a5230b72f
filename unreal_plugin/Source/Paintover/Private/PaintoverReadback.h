#pragma once

#include "CoreMinimal.h"
#include "PaintoverCore/capture.h"

#include <functional>

class FTextureRenderTargetResource;

/** Brings captures back from the GPU, a few at a time and in order. The game thread waits only in `Finish`. */
class FPaintoverReadback
{
public:
    /** Called on the render thread, and never once the readback has been destroyed. */
    using FSink = std::function<void(paintover::Capture)>;

    struct FSource
    {
        std::string Field;
        std::string Format;
        FTextureRenderTargetResource* Resource = nullptr;
    };

    explicit FPaintoverReadback(FSink Sink);
    ~FPaintoverReadback();

    bool HasRoom() const;
    /** Copies the targets as the captures before this call have left them. */
    void Start(paintover::Capture Capture, std::vector<FSource> Sources);
    void Poll();
    /** Returns once the sink has had every capture. */
    void Finish();

private:
    struct FShared;
    /** Render commands hold it too, so a view may close while they wait to run. */
    std::shared_ptr<FShared> Shared;
};
