#include "Framework/Docking/TabManager.h"
#include "HAL/IConsoleManager.h"
#include "Misc/CoreDelegates.h"
#include "Modules/ModuleManager.h"
#include "PaintoverBackend.h"
#include "PaintoverCommands.h"
#include "SPaintoverPanel.h"
#include "ToolMenus.h"
#include "Widgets/Docking/SDockTab.h"

#define LOCTEXT_NAMESPACE "Paintover"

class FPaintoverEditorModule : public IModuleInterface
{
public:
    virtual void StartupModule() override
    {
        if (IsRunningCommandlet())
        {
            return;
        }
        Backend = MakeShared<FPaintoverBackend>();
        Commands = MakeUnique<FPaintoverCommands>();
        FGlobalTabmanager::Get()
            ->RegisterNomadTabSpawner(TabName, FOnSpawnTab::CreateRaw(this, &FPaintoverEditorModule::SpawnTab))
            .SetDisplayName(LOCTEXT("Tab", "Paintover"))
            .SetMenuType(ETabSpawnerMenuType::Hidden);
        UToolMenus::RegisterStartupCallback(FSimpleMulticastDelegate::FDelegate::CreateRaw(this, &FPaintoverEditorModule::AddMenu));
        IConsoleManager& Console = IConsoleManager::Get();
        ConsoleCommands.Add(Console.RegisterConsoleCommand(TEXT("Paintover.Calibrate"),
            TEXT("Has the backend check this editor's captures."),
            FConsoleCommandWithArgsDelegate::CreateLambda([this](const TArray<FString>&) { Commands->Calibrate(); }), ECVF_Default));
        ConsoleCommands.Add(Console.RegisterConsoleCommand(TEXT("Paintover.Record"),
            TEXT("Plays the level for a recorder, at an optional address."),
            FConsoleCommandWithArgsDelegate::CreateLambda([this](const TArray<FString>& Words)
            {
                Commands->Record(Words.Num() > 0 ? Words[0] : FString());
            }), ECVF_Default));
        // Modules are shut down only after the objects that the panel holds have gone.
        ExitHandle = FCoreDelegates::OnEnginePreExit.AddRaw(this, &FPaintoverEditorModule::Release);
    }

    virtual void ShutdownModule() override
    {
        FCoreDelegates::OnEnginePreExit.Remove(ExitHandle);
        Release();
    }

private:
    void Release()
    {
        if (!Commands.IsValid())
        {
            return;
        }
        if (const TSharedPtr<SPaintoverPanel> Open = Panel.Pin())
        {
            Open->Close();
        }
        for (IConsoleObject* Command : ConsoleCommands)
        {
            IConsoleManager::Get().UnregisterConsoleObject(Command);
        }
        UToolMenus::UnRegisterStartupCallback(this);
        UToolMenus::UnregisterOwner(this);
        FGlobalTabmanager::Get()->UnregisterNomadTabSpawner(TabName);
        Commands.Reset();
        Backend->Stop();
    }

    TSharedRef<SDockTab> SpawnTab(const FSpawnTabArgs&)
    {
        const TSharedRef<SPaintoverPanel> Made = SNew(SPaintoverPanel, Backend.ToSharedRef());
        Panel = Made;
        return SNew(SDockTab).TabRole(ETabRole::NomadTab)[Made];
    }

    void AddMenu()
    {
        FToolMenuOwnerScoped Owner(this);
        FToolMenuSection& Section =
            UToolMenus::Get()->ExtendMenu("LevelEditor.MainMenu.Tools")->AddSection("Paintover", LOCTEXT("Section", "Paintover"));
        Section.AddMenuEntry("PaintoverPanel", LOCTEXT("Panel", "Paintover Panel"), LOCTEXT("PanelTip", "Shows the viewport painted."),
            FSlateIcon(), FUIAction(FExecuteAction::CreateLambda([this] { FGlobalTabmanager::Get()->TryInvokeTab(FTabId(TabName)); })));
        Section.AddMenuEntry("PaintoverCalibrate", LOCTEXT("Calibrate", "Calibrate Paintover"),
            LOCTEXT("CalibrateTip", "Draws a known scene, and has the backend check it."), FSlateIcon(),
            FUIAction(FExecuteAction::CreateLambda([this] { Commands->Calibrate(); })));
        Section.AddMenuEntry("PaintoverRecord", LOCTEXT("Record", "Record for Paintover"),
            LOCTEXT("RecordTip", "Plays this level for a waiting paintover record."), FSlateIcon(),
            FUIAction(FExecuteAction::CreateLambda([this] { Commands->Record(FString()); })));
    }

    const FName TabName = FName(TEXT("Paintover"));
    TSharedPtr<FPaintoverBackend> Backend;
    TUniquePtr<FPaintoverCommands> Commands;
    TWeakPtr<SPaintoverPanel> Panel;
    TArray<IConsoleObject*> ConsoleCommands;
    FDelegateHandle ExitHandle;
};

#undef LOCTEXT_NAMESPACE

IMPLEMENT_MODULE(FPaintoverEditorModule, PaintoverEditor)
