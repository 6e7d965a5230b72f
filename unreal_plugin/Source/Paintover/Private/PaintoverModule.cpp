#include "Internal/PaintoverView.h"
#include "Modules/ModuleManager.h"

DEFINE_LOG_CATEGORY(LogPaintover);

IMPLEMENT_MODULE(FDefaultModuleImpl, Paintover)
