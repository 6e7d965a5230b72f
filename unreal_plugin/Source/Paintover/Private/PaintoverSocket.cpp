#include "PaintoverSocket.h"

#include "HAL/PlatformMisc.h"
#include "IPAddress.h"
#include "Misc/CommandLine.h"
#include "Misc/EngineVersion.h"
#include "Misc/Parse.h"
#include "PaintoverConvert.h"
#include "PaintoverSettings.h"
#include "SocketSubsystem.h"
#include "Sockets.h"

namespace
{
class FPaintoverSocket final : public paintover::Socket
{
public:
    FPaintoverSocket(ISocketSubsystem& InSockets, FSocket& InInner) : Sockets(InSockets), Inner(InInner) {}
    virtual ~FPaintoverSocket() override { Sockets.DestroySocket(&Inner); }

    virtual bool wait(Until Wanted, int Milliseconds) override
    {
        const ESocketWaitConditions::Type Condition = Wanted == Until::readable ? ESocketWaitConditions::WaitForRead
            : Wanted == Until::writable ? ESocketWaitConditions::WaitForWrite
                                        : ESocketWaitConditions::WaitForReadOrWrite;
        return Inner.Wait(Condition, FTimespan::FromMilliseconds(Milliseconds));
    }

    virtual int write(const uint8_t* Data, int Size) override
    {
        int32 Count = 0;
        if (Inner.Send(Data, Size, Count))
        {
            return Count;
        }
        return Sockets.GetLastErrorCode() == SE_EWOULDBLOCK ? 0 : -1;
    }

    // On a stream, Recv succeeds with no bytes if it would block, and fails once the peer has closed.
    virtual int read(uint8_t* Data, int Size) override
    {
        int32 Count = 0;
        return Inner.Recv(Data, Size, Count) ? Count : -1;
    }

private:
    ISocketSubsystem& Sockets;
    FSocket& Inner;
};
}

std::unique_ptr<paintover::Socket> PaintoverDial(const paintover::Address& Address)
{
    ISocketSubsystem* Sockets = ISocketSubsystem::Get(PLATFORM_SOCKETSUBSYSTEM);
    if (!Sockets)
    {
        return nullptr;
    }
    const TSharedPtr<FInternetAddr> Peer = Sockets->GetAddressFromString(PaintoverConvert::ToEngine(Address.ip));
    FSocket* Inner = Peer.IsValid() ? Sockets->CreateSocket(NAME_Stream, TEXT("Paintover"), Peer->GetProtocolType()) : nullptr;
    if (!Inner)
    {
        return nullptr;
    }
    std::unique_ptr<paintover::Socket> Opened = std::make_unique<FPaintoverSocket>(*Sockets, *Inner);
    Peer->SetPort(Address.port);
    Inner->SetNoDelay(true);
    if (!Inner->SetNonBlocking(true) || !Inner->Connect(*Peer))
    {
        return nullptr;
    }
    return Opened;
}

std::string PaintoverClientName()
{
    return "Unreal " + PaintoverConvert::ToCore(FEngineVersion::Current().ToString());
}

std::string PaintoverToken()
{
    return PaintoverConvert::ToCore(FPlatformMisc::GetEnvironmentVariable(TEXT("PAINTOVER_TOKEN")));
}

std::string PaintoverAddress()
{
    FString Address = GetDefault<UPaintoverSettings>()->Address;
    FParse::Value(FCommandLine::Get(), TEXT("PaintoverAddress="), Address);
    return PaintoverConvert::ToCore(Address.TrimStartAndEnd());
}
