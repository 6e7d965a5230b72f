#include "SPaintoverPanel.h"

#include "Editor.h"
#include "Framework/MultiBox/MultiBoxBuilder.h"
#include "Internal/PaintoverPreview.h"
#include "Misc/Paths.h"
#include "PaintoverBackend.h"
#include "PaintoverEditorView.h"
#include "PaintoverScenePickers.h"
#include "SPaintoverPicture.h"
#include "Widgets/Input/SButton.h"
#include "Widgets/Input/SComboButton.h"
#include "Widgets/Input/SEditableTextBox.h"
#include "Widgets/Input/SSlider.h"
#include "Widgets/SBoxPanel.h"
#include "Widgets/Text/STextBlock.h"

#define LOCTEXT_NAMESPACE "Paintover"

void SPaintoverPanel::Construct(const FArguments&, const TSharedRef<FPaintoverBackend>& InBackend)
{
    Backend = InBackend;
    EditorPreview = MakeShared<FPaintoverPreview>(true);
    Style = EditorPreview->GetStyle();
    Picture = SNew(SPaintoverPicture);
    ChildSlot
    [
        SNew(SVerticalBox)
        + SVerticalBox::Slot().AutoHeight().Padding(4.0f)[MakeStyleRow()]
        + SVerticalBox::Slot().AutoHeight().Padding(4.0f)[MakePaintoverScenePickers([this] { return GetShown(); })]
        + SVerticalBox::Slot().AutoHeight().Padding(4.0f)[MakeViewRow()]
        + SVerticalBox::Slot().AutoHeight().Padding(4.0f)[MakeMemoryRow()]
        + SVerticalBox::Slot().FillHeight(1.0f)[Picture.ToSharedRef()]
        + SVerticalBox::Slot().AutoHeight().Padding(4.0f)
        [
            SNew(STextBlock).AutoWrapText(true).Text_Lambda([this] { return DescribeState(); })
        ]
    ];
    // A timer keeps Slate awake, and fires only while the panel can be seen. Captures are made outside Slate's drawing.
    RegisterActiveTimer(0.0f, FWidgetActiveTimerDelegate::CreateLambda([this](double, float)
    {
        bSeen = true;
        return EActiveTimerReturnType::Continue;
    }));
    TickHandle = FTSTicker::GetCoreTicker().AddTicker(FTickerDelegate::CreateLambda([this](float)
    {
        Advance();
        return true;
    }));
}

SPaintoverPanel::~SPaintoverPanel()
{
    Close();
}

void SPaintoverPanel::Close()
{
    if (EditorPreview.IsValid())
    {
        FTSTicker::GetCoreTicker().RemoveTicker(TickHandle);
        EditorPreview.Reset();
    }
}

TSharedPtr<FPaintoverPreview> SPaintoverPanel::GetShown() const
{
    const TSharedPtr<FPaintoverPreview> Playing = FPaintoverPreview::InPlay().Pin();
    return Playing.IsValid() ? Playing : EditorPreview;
}

void SPaintoverPanel::Advance()
{
    if (!bSeen)
    {
        return;
    }
    bSeen = false;
    // During play the editor's world stands still, and the game needs the backend.
    EditorPreview->Tick(GEditor->PlayWorld ? FPaintoverView() : PaintoverEditorView());
    const TSharedPtr<FPaintoverPreview> Shown = GetShown();
    Shown->KeepBlockout();
    Picture->SetPreview(Shown);
    Style = Shown->GetStyle();
    Status = Shown->GetStatus();
}

void SPaintoverPanel::ChangeStyle(TFunctionRef<void(FPaintoverStyle&)> Change)
{
    Change(Style);
    if (const TSharedPtr<FPaintoverPreview> Shown = GetShown())
    {
        Shown->SetStyle(Style);
    }
}

TSharedRef<SWidget> SPaintoverPanel::MakeStyleRow()
{
    return SNew(SHorizontalBox)
        + SHorizontalBox::Slot().AutoWidth()
        [
            SNew(SComboButton)
            .OnGetMenuContent_Lambda([this] { return MakeStyleMenu(); })
            .ButtonContent()
            [
                SNew(STextBlock)
                .Text_Lambda([this] { return Status.Style.IsEmpty() ? LOCTEXT("Style", "Style") : FText::FromString(Status.Style); })
            ]
        ]
        + SHorizontalBox::Slot().FillWidth(2.0f).Padding(4.0f, 0.0f)
        [
            SNew(SEditableTextBox)
            .HintText(LOCTEXT("Prompt", "Prompt"))
            .Text_Lambda([this] { return FText::FromString(Style.Prompt); })
            .OnTextChanged_Lambda([this](const FText& Typed)
            {
                ChangeStyle([&Typed](FPaintoverStyle& Edited) { Edited.Prompt = Typed.ToString(); });
            })
        ]
        + SHorizontalBox::Slot().AutoWidth().VAlign(VAlign_Center)
        [
            SNew(STextBlock).Text_Lambda([this]
            {
                return Style.Strength < 0.0f ? LOCTEXT("OwnStrength", "Strength: the style's")
                                             : FText::FromString(FString::Printf(TEXT("Strength: %.2f"), Style.Strength));
            })
        ]
        + SHorizontalBox::Slot().FillWidth(1.0f)
        [
            SNew(SSlider)
            .Value_Lambda([this] { return Style.Strength < 0.0f ? 0.5f : Style.Strength / 2.0f; })
            .OnValueChanged_Lambda([this](float Share)
            {
                ChangeStyle([Share](FPaintoverStyle& Edited) { Edited.Strength = 2.0f * Share; });
            })
        ];
}

TSharedRef<SWidget> SPaintoverPanel::MakeStyleMenu()
{
    FMenuBuilder Menu(true, nullptr);
    for (const FString& Name : Status.Styles)
    {
        Menu.AddMenuEntry(FText::FromString(Name), FText::GetEmpty(), FSlateIcon(), FUIAction(FExecuteAction::CreateLambda([this, Name]
        {
            ChangeStyle([&Name](FPaintoverStyle& Edited)
            {
                Edited.Name = Name;
                Edited.Strength = -1.0f;
            });
        })));
    }
    return Menu.MakeWidget();
}

TSharedRef<SWidget> SPaintoverPanel::MakeViewRow()
{
    return SNew(SHorizontalBox)
        + SHorizontalBox::Slot().AutoWidth().VAlign(VAlign_Center)[SNew(STextBlock).Text(LOCTEXT("Wipe", "Wipe to blockout"))]
        + SHorizontalBox::Slot().FillWidth(1.0f)
        [
            SNew(SSlider)
            .Value_Lambda([this] { return Wipe; })
            .OnValueChanged_Lambda([this](float Share)
            {
                Wipe = Share;
                Picture->SetWipe(Wipe);
            })
        ]
        + SHorizontalBox::Slot().AutoWidth().Padding(4.0f, 0.0f)
        [
            SNew(SButton)
            .Text(LOCTEXT("Snapshot", "Snapshot"))
            .OnClicked_Lambda([this]
            {
                if (const TSharedPtr<FPaintoverPreview> Shown = GetShown())
                {
                    SnapshotResult = Shown->SaveSnapshot(FPaths::ConvertRelativePathToFull(FPaths::ProjectSavedDir() / TEXT("Paintover")));
                }
                return FReply::Handled();
            })
        ]
        + SHorizontalBox::Slot().AutoWidth()
        [
            SNew(SButton)
            .IsEnabled_Lambda([this] { return Backend->IsRunning() || !Status.bConnected; })
            .Text_Lambda([this] { return Backend->IsRunning() ? LOCTEXT("Stop", "Stop backend") : LOCTEXT("Start", "Start backend"); })
            .OnClicked_Lambda([this]
            {
                if (Backend->IsRunning())
                {
                    Backend->Stop();
                }
                else
                {
                    Backend->Start();
                }
                return FReply::Handled();
            })
        ];
}

TSharedRef<SWidget> SPaintoverPanel::MakeMemoryRow()
{
    return SNew(SHorizontalBox)
        + SHorizontalBox::Slot().AutoWidth()[MakeMemoryButton(LOCTEXT("Pin", "Pin view"), "pin")]
        + SHorizontalBox::Slot().AutoWidth()[MakeMemoryButton(LOCTEXT("Unpin", "Unpin view"), "unpin")]
        + SHorizontalBox::Slot().AutoWidth()[MakeMemoryButton(LOCTEXT("Reroll", "Reroll view"), "reroll")]
        + SHorizontalBox::Slot().AutoWidth()[MakeMemoryButton(LOCTEXT("Clear", "Clear view"), "clear")]
        + SHorizontalBox::Slot().AutoWidth()[MakeMemoryButton(LOCTEXT("Save", "Save level's paint"), "save")];
}

TSharedRef<SWidget> SPaintoverPanel::MakeMemoryButton(const FText& Label, const char* Action)
{
    return SNew(SButton)
        .Text(Label)
        .IsEnabled_Lambda([this] { return Status.bConnected; })
        .OnClicked_Lambda([this, Action]
        {
            if (const TSharedPtr<FPaintoverPreview> Shown = GetShown())
            {
                Shown->EditMemory(Action);
            }
            return FReply::Handled();
        });
}

FText SPaintoverPanel::DescribeState() const
{
    FString Lines = TEXT("Not connected, so this is the blockout.");
    if (Status.bConnected)
    {
        Lines = FString::Printf(TEXT("Connected to %s. Paint age %.0f ms, latency %.0f ms."), *Status.Renderer,
            1000.0f * Status.PaintAgeSeconds, 1000.0f * Status.LatencySeconds);
    }
    const bool bNoViewport = !GEditor->PlayWorld && !PaintoverEditorView().World;
    const FString Advice = bNoViewport ? TEXT("Switch a level viewport to Perspective.") : TEXT("");
    for (const FString& Line : {Advice, Status.Trouble, Status.bConnected ? Status.Notice : Backend->GetLastOutputLine(), SnapshotResult})
    {
        if (!Line.IsEmpty())
        {
            Lines = Lines + TEXT("\n") + Line;
        }
    }
    return FText::FromString(Lines);
}

#undef LOCTEXT_NAMESPACE
