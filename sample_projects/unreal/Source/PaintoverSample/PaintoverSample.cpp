// The project has a module only so that Unreal builds the plugin along with it.
#include "Modules/ModuleManager.h"

IMPLEMENT_PRIMARY_GAME_MODULE(FDefaultGameModuleImpl, PaintoverSample, "PaintoverSample");
