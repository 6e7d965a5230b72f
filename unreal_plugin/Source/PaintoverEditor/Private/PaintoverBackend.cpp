#include "PaintoverBackend.h"

#include "Internal/PaintoverView.h"
#include "Misc/FileHelper.h"
#include "Misc/MonitoredProcess.h"
#include "Misc/Paths.h"
#include "Misc/ScopeLock.h"
#include "PaintoverEditorSettings.h"
#include "PaintoverSettings.h"

namespace
{
FString FindBackendPython()
{
    FString Python = GetDefault<UPaintoverEditorSettings>()->Python;
    if (Python.IsEmpty())
    {
        // `paintover install` leaves its own interpreter's path here.
        FFileHelper::LoadFileToString(Python, *(FPaths::ProjectSavedDir() / TEXT("PaintoverPython.txt")));
    }
    return Python.TrimStartAndEnd().TrimQuotes();
}
}

FPaintoverBackend::~FPaintoverBackend()
{
    Stop();
}

void FPaintoverBackend::Start()
{
    Stop();
    const FString Program = FindBackendPython();
    if (!FPaths::FileExists(Program))
    {
        HandleOutput(TEXT("No Python with Paintover was found. Give its path under Editor Preferences > Plugins > Paintover."));
        return;
    }
    // The editor's working folder is the engine's own, which is shared by all projects and often read-only.
    const FString Project = FPaths::ConvertRelativePathToFull(FPaths::ProjectDir());
    // Without -u, Python holds back what it prints to a pipe.
    const FString Arguments = FString::Printf(TEXT("-u -m paintover serve --address %s --memory \"%s\" --snapshots \"%s\" %s"),
        *GetDefault<UPaintoverSettings>()->Address.TrimStartAndEnd(), *(Project / TEXT("paintover-memory")),
        *(Project / TEXT("paintover-snapshots")), *GetDefault<UPaintoverEditorSettings>()->Arguments);
    HandleOutput(TEXT("Starting the backend."));
    Process = MakeShared<FMonitoredProcess>(Program, Arguments.TrimStartAndEnd(), true, true);
    Process->SetSleepInterval(0.05f);  // At zero, its thread would spin for as long as the backend runs.
    Process->OnOutput().BindLambda([this](FString Line) { HandleOutput(Line); });
    if (!Process->Launch())
    {
        Process.Reset();
        HandleOutput(FString::Printf(TEXT("%s did not start. Run it in a terminal to see why."), *Program));
    }
}

void FPaintoverBackend::Stop()
{
    if (Process.IsValid())
    {
        Process->Cancel(true);
        Process.Reset();  // This waits for the thread that calls HandleOutput.
        HandleOutput(FString());
    }
}

bool FPaintoverBackend::IsRunning() const
{
    return Process.IsValid() && Process->Update();
}

FString FPaintoverBackend::GetLastOutputLine() const
{
    FScopeLock Guard(&Lock);
    return LastOutputLine;
}

void FPaintoverBackend::HandleOutput(const FString& Line)
{
    if (!Line.IsEmpty())
    {
        UE_LOG(LogPaintover, Display, TEXT("%s"), *Line);
    }
    FScopeLock Guard(&Lock);
    LastOutputLine = Line;
}
