#pragma once

#include "CoreMinimal.h"
#include "PaintoverBlockout.h"
#include "PaintoverCore/director.h"
#include "PaintoverLight.h"
#include "PaintoverSurvey.h"
#include "PaintoverTwin.h"

class UGameInstance;

/** Carries out a director's orders in a game's world. */
class FPaintoverStudio final : public paintover::Studio
{
public:
    explicit FPaintoverStudio(UGameInstance& InGame);

    virtual paintover::Fault survey(const std::string& Level, std::optional<paintover::Site>& Site) override;
    virtual paintover::Fault begin_clip(const paintover::Roll& NewRoll) override;
    virtual paintover::Fault spawn(const paintover::Actor& Actor) override;
    virtual void remove(uint32_t Id) override;
    virtual paintover::Fault show(const paintover::TickState& Tick) override;
    virtual paintover::Fault capture(const paintover::TickState& Tick, paintover::Capture& Take) override;
    virtual void end_clip() override;

private:
    paintover::Fault ChooseLook();
    void SetHidden(AActor& Actor, bool bHidden);
    FPaintoverShot FinishedShot(const std::vector<FPaintoverSighting>& Sightings, const AActor* Viewer) const;

    UGameInstance& Game;
    FPaintoverSurvey Survey;
    FPaintoverCensus Census{true};
    FPaintoverBlockout Blockout;
    /** Written by the render thread while the game thread waits for it. */
    paintover::Capture Drawn;
    FPaintoverRig Rig;

    // The rest lasts for one clip.
    paintover::Roll Roll;
    std::optional<FPaintoverLight> Light;
    std::map<uint32, FPaintoverTwin> Twins;
    std::vector<std::pair<TWeakObjectPtr<AActor>, bool>> WereHidden;
    std::vector<std::string> Notices;
    bool bHadFixedStep = false;
    double HadStep = 0.0;
    bool bOpening = false;
    double NextFrameAt = 0.0;
};
