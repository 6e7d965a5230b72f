#include "PaintoverScenePickers.h"

#include "Framework/MultiBox/MultiBoxBuilder.h"
#include "Internal/PaintoverPreview.h"
#include "Widgets/Input/SComboButton.h"
#include "Widgets/SBoxPanel.h"
#include "Widgets/Text/STextBlock.h"

#define LOCTEXT_NAMESPACE "Paintover"

namespace
{
/** `Labels` are in the enum's order. */
template <class EChoice>
TSharedRef<SWidget> MakeScenePicker(const TFunction<TSharedPtr<FPaintoverPreview>()>& Shown, const TArray<FText>& Labels,
    EChoice (FPaintoverPreview::*Getter)() const, void (FPaintoverPreview::*Setter)(EChoice))
{
    const auto Choose = [Shown, Setter](int32 Index)
    {
        if (const TSharedPtr<FPaintoverPreview> Preview = Shown())
        {
            (*Preview.*Setter)(static_cast<EChoice>(Index));
        }
    };
    const auto MakeMenu = [Labels, Choose]
    {
        FMenuBuilder Menu(true, nullptr);
        for (int32 Index = 0; Index < Labels.Num(); ++Index)
        {
            Menu.AddMenuEntry(Labels[Index], FText::GetEmpty(), FSlateIcon(),
                FUIAction(FExecuteAction::CreateLambda([Choose, Index] { Choose(Index); })));
        }
        return Menu.MakeWidget();
    };
    const auto Chosen = [Shown, Labels, Getter]() -> FText
    {
        const TSharedPtr<FPaintoverPreview> Preview = Shown();
        return Labels[Preview.IsValid() ? static_cast<int32>((*Preview.*Getter)()) : 0];
    };
    return SNew(SComboButton).OnGetMenuContent_Lambda(MakeMenu).ButtonContent()[SNew(STextBlock).Text_Lambda(Chosen)];
}
}

TSharedRef<SWidget> MakePaintoverScenePickers(const TFunction<TSharedPtr<FPaintoverPreview>()>& Shown)
{
    const TArray<FText> Times = {LOCTEXT("Day", "Day"), LOCTEXT("Dawn", "Dawn"), LOCTEXT("Dusk", "Dusk"), LOCTEXT("Night", "Night")};
    const TArray<FText> Weathers = {LOCTEXT("ClearSky", "Clear"), LOCTEXT("Overcast", "Overcast"), LOCTEXT("Fog", "Fog"),
        LOCTEXT("Rain", "Rain"), LOCTEXT("Snow", "Snow")};
    return SNew(SHorizontalBox)
        + SHorizontalBox::Slot().AutoWidth().VAlign(VAlign_Center)[SNew(STextBlock).Text(LOCTEXT("Scene", "Time and weather"))]
        + SHorizontalBox::Slot().AutoWidth().Padding(4.0f, 0.0f)
        [
            MakeScenePicker(Shown, Times, &FPaintoverPreview::GetTimeOfDay, &FPaintoverPreview::SetTimeOfDay)
        ]
        + SHorizontalBox::Slot().AutoWidth()
        [
            MakeScenePicker(Shown, Weathers, &FPaintoverPreview::GetWeather, &FPaintoverPreview::SetWeather)
        ];
}

#undef LOCTEXT_NAMESPACE
