#include "PaintoverEditorView.h"

#include "Editor.h"
#include "LevelEditorViewport.h"
#include "UnrealClient.h"

FPaintoverView PaintoverEditorView()
{
    const FLevelEditorViewportClient* Chosen = nullptr;
    for (const FLevelEditorViewportClient* Client : GEditor->GetLevelViewportClients())
    {
        const bool bUsable = Client && Client->IsPerspective() && Client->Viewport && Client->Viewport->GetSizeXY().X > 0;
        if (bUsable && (!Chosen || Client == GCurrentLevelEditingViewportClient))
        {
            Chosen = Client;
        }
    }
    FPaintoverView View;
    if (Chosen)
    {
        View.World = Chosen->GetWorld();
        View.Location = Chosen->GetViewLocation();
        // While the designer orbits, the view's rotation is the orbit's and not the camera's.
        View.Rotation = Chosen->bUsingOrbitCamera ? (Chosen->GetLookAtLocation() - View.Location).Rotation() : Chosen->GetViewRotation();
        View.Size = Chosen->Viewport->GetSizeXY();
        View.HorizontalDegrees = Chosen->ViewFOV;
    }
    return View;
}
