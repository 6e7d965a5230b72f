#pragma once

#include "CoreMinimal.h"
#include "Containers/Ticker.h"
#include "PaintoverTypes.h"
#include "Widgets/DeclarativeSyntaxSupport.h"
#include "Widgets/SCompoundWidget.h"

class FPaintoverBackend;
class FPaintoverPreview;
class SPaintoverPicture;

/** Follows the editor's viewport, or the game's own preview while one runs. */
class SPaintoverPanel : public SCompoundWidget
{
public:
    SLATE_BEGIN_ARGS(SPaintoverPanel) {}
    SLATE_END_ARGS()

    void Construct(const FArguments& InArgs, const TSharedRef<FPaintoverBackend>& InBackend);
    virtual ~SPaintoverPanel() override;

    /** Lets go of the engine's objects, which must be done before the engine shuts down. */
    void Close();

private:
    TSharedRef<SWidget> MakeStyleRow();
    TSharedRef<SWidget> MakeViewRow();
    TSharedRef<SWidget> MakeMemoryRow();
    TSharedRef<SWidget> MakeMemoryButton(const FText& Label, const char* Action);
    TSharedRef<SWidget> MakeStyleMenu();
    void Advance();
    TSharedPtr<FPaintoverPreview> GetShown() const;
    void ChangeStyle(TFunctionRef<void(FPaintoverStyle&)> Change);
    FText DescribeState() const;

    TSharedPtr<FPaintoverBackend> Backend;
    TSharedPtr<FPaintoverPreview> EditorPreview;
    TSharedPtr<SPaintoverPicture> Picture;
    FTSTicker::FDelegateHandle TickHandle;
    FPaintoverStyle Style;
    FPaintoverStatus Status;
    FString SnapshotResult;
    float Wipe = 0.0f;
    bool bSeen = false;
};
