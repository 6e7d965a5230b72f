#include "PaintoverStencil.h"

#include "Components/PrimitiveComponent.h"
#include "HAL/IConsoleManager.h"

namespace
{
// A rebuilt proxy can land at the old one's address, which hides the change. So every stamp is renewed now and then.
constexpr uint32 PaintoverRenewalTurns = 64;

void EnableCustomStencil()
{
    constexpr int32 WithStencil = 3;
    static IConsoleVariable* Mode = IConsoleManager::Get().FindConsoleVariable(TEXT("r.CustomDepth"));
    if (Mode && Mode->GetInt() != WithStencil)
    {
        Mode->Set(WithStencil, ECVF_SetByCode);
    }
}
}

FPaintoverStencil::~FPaintoverStencil()
{
    Clear();
}

void FPaintoverStencil::Apply(const std::vector<FPaintoverMark>& Marks)
{
    EnableCustomStencil();
    uint32 Place = ++Turn;
    for (const FPaintoverMark& Mark : Marks)
    {
        UPrimitiveComponent& Component = *Mark.Component;
        FStamp& Stamp = Stamps[FObjectKey(&Component)];
        const bool bOwnDepth = Component.bRenderCustomDepth != 0;
        const bool bHolds = Stamp.Proxy == Component.SceneProxy && Stamp.Value == Mark.Value && Stamp.bOwnDepth == bOwnDepth &&
            Stamp.OwnValue == Component.CustomDepthStencilValue;
        Stamp = {&Component, Component.SceneProxy, Mark.Value, bOwnDepth, Component.CustomDepthStencilValue, Turn};
        if (++Place % PaintoverRenewalTurns != 0 && bHolds)
        {
            continue;
        }
        // The setters tell the proxy only of a change, and the proxy may differ from its component.
        Component.bRenderCustomDepth = false;
        Component.CustomDepthStencilValue = -1;
        Component.SetRenderCustomDepth(true);
        Component.SetCustomDepthStencilValue(Mark.Value);
        Borrowed.push_back(&Stamp);
    }
}

void FPaintoverStencil::Restore()
{
    for (FStamp* Stamp : Borrowed)
    {
        if (UPrimitiveComponent* Component = Stamp->Component.Get())
        {
            Component->bRenderCustomDepth = Stamp->bOwnDepth;
            Component->CustomDepthStencilValue = Stamp->OwnValue;
            Stamp->Proxy = Component->SceneProxy;
        }
    }
    Borrowed.clear();
    for (auto At = Stamps.begin(); At != Stamps.end();)
    {
        const bool bStale = At->second.SeenInTurn != Turn;
        if (UPrimitiveComponent* Component = bStale ? At->second.Component.Get() : nullptr)
        {
            Component->MarkRenderStateDirty();
        }
        At = bStale ? Stamps.erase(At) : std::next(At);
    }
}

void FPaintoverStencil::Clear()
{
    ++Turn;
    Restore();
}
