#include "Internal/PaintoverPreview.h"

#include "Components/PrimitiveComponent.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "Misc/App.h"
#include "Misc/DateTime.h"
#include "PaintoverCamera.h"
#include "PaintoverCensus.h"
#include "PaintoverConvert.h"
#include "PaintoverCore/previewer.h"
#include "PaintoverCore/slots.h"
#include "PaintoverRig.h"
#include "PaintoverSettings.h"
#include "PaintoverSocket.h"
#include "PaintoverTexture.h"

#include <utility>

namespace
{
// A frozen picture must not hide a game that goes on.
constexpr double PaintoverStaleSeconds = 1.0;

FPaintoverShot PreviewShot(const FPaintoverView& View, const paintover::Capture& Capture,
    const std::vector<FPaintoverSighting>& Sightings, bool bKeepCues)
{
    FPaintoverShot Shot;
    Shot.World = View.World;
    Shot.Viewer = View.Viewer;
    Shot.Passes = {EPaintoverPass::Color, EPaintoverPass::Depth, EPaintoverPass::Stencil};
    if (bKeepCues)
    {
        Shot.Passes.push_back(EPaintoverPass::Cues);
    }
    std::map<uint32, uint8> Slots;
    for (const paintover::Entity& Entity : Capture.entities)
    {
        Slots[Entity.id] = Entity.slot;
    }
    for (const FPaintoverSighting& Seen : Sightings)
    {
#if WITH_EDITOR
        // A capture draws the game's view, in which what the designer has hidden would still show.
        if (!View.World->IsGameWorld() && Seen.Component->GetOwner()->IsHiddenEd())
        {
            Shot.Hidden.Add(Seen.Component);
            continue;
        }
#endif
        const auto Slot = Slots.find(Seen.EntityId);
        uint8 Value = Slot == Slots.end() ? static_cast<uint8>(Seen.Label) : Slot->second;
        if (Seen.bUnpainted && bKeepCues)
        {
            Value = paintover::kUnpaintedStencil;
            Shot.Unpainted.Add(Seen.Component);
        }
        // A stencil value of the game's own would be read as one of ours.
        if (Value != 0 || Seen.Component->bRenderCustomDepth)
        {
            Shot.Marks.push_back({Seen.Component, Value});
        }
    }
    return Shot;
}
}

struct FPaintoverPreview::FState
{
    bool bKeepsBlockout = false;
    FPaintoverStyle Style;
    paintover::Direction Direction;
    std::string Address;
    std::unique_ptr<paintover::Previewer> Previewer;
    // After the previewer, because the render thread uses that for as long as the rig lives.
    std::unique_ptr<FPaintoverRig> Rig;
    FPaintoverCensus Census{false};
    paintover::SlotTable Slots;
    double StartedAt = paintover::now_s();
    bool bCutOwed = false;
    std::string Fault;
    FString Notice;
    paintover::Picture Picture;
    double ArrivedAt = 0.0;
    bool bDrawn = true;
    FPaintoverTexture Paint;
    FPaintoverTexture Blockout;

    void Connect()
    {
        Rig.reset();
        Address = PaintoverAddress();
        const std::string Project = PaintoverConvert::ToCore(FString(FApp::GetProjectName()));
        Previewer = std::make_unique<paintover::Previewer>(
            paintover::PreviewOptions{Address, PaintoverClientName(), PaintoverToken(), 0, Project}, &PaintoverDial);
        Rig = std::make_unique<FPaintoverRig>([To = Previewer.get()](paintover::Capture Done) { To->offer(std::move(Done)); });
        SendStyle();
        Previewer->set_direction(Direction);
    }

    void SendStyle() const
    {
        paintover::Style Wanted{PaintoverConvert::ToCore(Style.Name), std::nullopt, PaintoverConvert::ToCore(Style.Prompt)};
        if (Style.Strength >= 0.0f)
        {
            Wanted.strength = Style.Strength;
        }
        Previewer->set_style(Wanted);
    }

    void Draw(const FPaintoverView& View, paintover::PixelSize Size, bool bKeepCues)
    {
        paintover::Capture Capture;
        Capture.size = Size;
        Capture.captured_at_s = paintover::now_s();
        Capture.time_s = Capture.captured_at_s - StartedAt;
        Capture.tint_entities = true;
        PaintoverAim(View, Capture);
        Capture.cut = std::exchange(bCutOwed, false);
        const std::vector<FPaintoverSighting> Sightings = Census.Take(*View.World, Capture);
        Slots.assign(Capture);
        const FPaintoverShot Shot = PreviewShot(View, Capture, Sightings, bKeepCues);
        const std::string Before = std::exchange(Fault, Rig->Draw(std::move(Capture), {Shot}));
        if (!Fault.empty() && Fault != Before)
        {
            Tell(Fault);
        }
    }

    void Collect()
    {
        if (std::optional<paintover::Picture> Newest = Previewer->take_picture())
        {
            Picture = std::move(*Newest);
            ArrivedAt = paintover::now_s();
            bDrawn = false;
            Paint.Show(Picture.paint, Picture.size);
            Blockout.Show(bKeepsBlockout ? Picture.blockout : paintover::Image(), Picture.size);
        }
        for (const std::string& Text : Previewer->take_notices())
        {
            Tell(Text);
        }
    }

    void Tell(const std::string& Text)
    {
        Notice = PaintoverConvert::ToEngine(Text);
        UE_LOG(LogPaintover, Warning, TEXT("%s"), *Notice);
    }
};

FPaintoverPreview::FPaintoverPreview(bool bKeepsBlockout) : State(MakeUnique<FState>())
{
    State->bKeepsBlockout = bKeepsBlockout;
    State->Style = GetDefault<UPaintoverSettings>()->Style;
    State->Connect();
}

FPaintoverPreview::~FPaintoverPreview() = default;

TWeakPtr<FPaintoverPreview>& FPaintoverPreview::InPlay()
{
    static TWeakPtr<FPaintoverPreview> Playing;
    return Playing;
}

void FPaintoverPreview::Tick(const FPaintoverView& View)
{
    if (State->Address != PaintoverAddress())
    {
        State->Connect();
    }
    State->Rig->Readback.Poll();
    State->Collect();
    State->bCutOwed = State->bCutOwed || View.bCut;
    const UPaintoverSettings* Settings = GetDefault<UPaintoverSettings>();
    const paintover::PixelSize Size = paintover::fitted({View.Size.X, View.Size.Y}, Settings->CaptureSize);
    const bool bOfUse = State->bKeepsBlockout || State->Previewer->status().connected;
    if (View.World && Size.count() > 0 && bOfUse && State->Previewer->wants_capture() && State->Rig->Readback.HasRoom())
    {
        State->Draw(View, Size, Settings->bKeepCues);
    }
}

void FPaintoverPreview::KeepBlockout()
{
    State->bKeepsBlockout = true;
}

const FPaintoverStyle& FPaintoverPreview::GetStyle() const
{
    return State->Style;
}

void FPaintoverPreview::SetStyle(const FPaintoverStyle& Style)
{
    State->Style = Style;
    State->Notice = FString();
    State->SendStyle();
}

EPaintoverTime FPaintoverPreview::GetTimeOfDay() const
{
    return static_cast<EPaintoverTime>(State->Direction.time);
}

void FPaintoverPreview::SetTimeOfDay(EPaintoverTime Time)
{
    State->Direction.time = static_cast<size_t>(Time);
    State->Previewer->set_direction(State->Direction);
}

EPaintoverWeather FPaintoverPreview::GetWeather() const
{
    return static_cast<EPaintoverWeather>(State->Direction.weather);
}

void FPaintoverPreview::SetWeather(EPaintoverWeather Weather)
{
    State->Direction.weather = static_cast<size_t>(Weather);
    State->Previewer->set_direction(State->Direction);
}

void FPaintoverPreview::EditMemory(const char* Action)
{
    State->Previewer->edit_memory(Action);
}

FPaintoverStatus FPaintoverPreview::GetStatus() const
{
    using PaintoverConvert::ToEngine;
    const paintover::PreviewStatus Now = State->Previewer->status();
    FPaintoverStatus Status;
    Status.bConnected = Now.connected;
    Status.Trouble = ToEngine(State->Fault.empty() ? Now.trouble : State->Fault);
    Status.Notice = State->Notice;
    Status.Renderer = ToEngine(Now.renderer);
    Status.Style = ToEngine(Now.style);
    for (const std::string& Name : Now.styles)
    {
        Status.Styles.Add(ToEngine(Name));
    }
    Status.PaintAgeSeconds = static_cast<float>(Now.paint_age_s);
    Status.LatencySeconds = static_cast<float>(Now.latency_s);
    return Status;
}

const FSlateBrush* FPaintoverPreview::GetPaint() const
{
    return State->Paint.GetBrush();
}

const FSlateBrush* FPaintoverPreview::GetBlockout() const
{
    return State->Blockout.GetBrush();
}

UTexture2D* FPaintoverPreview::GetFreshPaint() const
{
    return paintover::now_s() - State->ArrivedAt > PaintoverStaleSeconds ? nullptr : State->Paint.GetTexture();
}

FIntPoint FPaintoverPreview::GetSize() const
{
    return FIntPoint(State->Picture.size.width, State->Picture.size.height);
}

void FPaintoverPreview::NoteDrawn()
{
    if (!std::exchange(State->bDrawn, true))
    {
        State->Previewer->note_shown(State->Picture.captured_at_s);
    }
}

FString FPaintoverPreview::SaveSnapshot(const FString& Folder) const
{
    const paintover::Picture& Picture = State->Picture;
    if (!Picture.paint.bytes)
    {
        return TEXT("There is no paint to save yet.");
    }
    const FString Stem = Folder / FDateTime::Now().ToString(TEXT("%Y-%m-%d_%H-%M-%S-%s"));
    const bool bSaved = FPaintoverTexture::SavePng(Picture.paint, Picture.size, Stem + TEXT(".png")) &&
        FPaintoverTexture::SavePng(Picture.blockout, Picture.size, Stem + TEXT("_blockout.png"));
    return bSaved ? FString::Printf(TEXT("Saved %s.png and its blockout."), *Stem)
                  : FString::Printf(TEXT("Cannot write to %s. Check its permissions and the free space."), *Folder);
}
