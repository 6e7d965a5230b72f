#include "PaintoverSocket.h"

#include "AddressInfoTypes.h"
#include "HAL/PlatformMisc.h"
#include "HAL/PlatformProcess.h"
#include "IPAddress.h"
#include "Misc/CommandLine.h"
#include "Misc/EngineVersion.h"
#include "Misc/Parse.h"
#include "PaintoverConvert.h"
#include "PaintoverSettings.h"
#include "SocketSubsystem.h"
#include "Sockets.h"

#include <atomic>

namespace
{
/** A look-up cannot be cancelled, so it shares only this with the socket, which may be gone before it ends. */
struct FPaintoverLookUp
{
    TSharedPtr<FInternetAddr> Peer;
    std::atomic<bool> bDone{false};
};

class FPaintoverSocket final : public paintover::Socket
{
public:
    FPaintoverSocket(ISocketSubsystem& InSockets, const paintover::Address& Address) : Sockets(InSockets), Port(Address.port)
    {
        const FString Host = PaintoverConvert::ToEngine(Address.host);
        if (!Address.named)
        {
            Open(Sockets.GetAddressFromString(Host));
            return;
        }
        LookUp = std::make_shared<FPaintoverLookUp>();
        // IPv4, because a backend listens on IPv6 only if its own address is written so.
        Sockets.GetAddressInfoAsync([Answer = LookUp](FAddressInfoResult Found)
        {
            if (Found.Results.Num() > 0)
            {
                Answer->Peer = Found.Results[0].Address;
            }
            Answer->bDone = true;
        }, *Host, nullptr, EAddressInfoFlags::Default, FNetworkProtocolTypes::IPv4, SOCKTYPE_Streaming);
    }

    virtual ~FPaintoverSocket() override
    {
        if (Inner)
        {
            Sockets.DestroySocket(Inner);
        }
    }

    virtual bool wait(Until Wanted, int Milliseconds) override
    {
        if (LookUp)
        {
            if (!LookUp->bDone)
            {
                FPlatformProcess::Sleep(0.001f * static_cast<float>(Milliseconds));
                return false;
            }
            Open(LookUp->Peer);
            LookUp.reset();
        }
        // WaitForReadOrWrite spends its whole time on reading before it looks at writing, which would throttle a frame.
        const ESocketWaitConditions::Type Condition =
            Wanted == Until::readable ? ESocketWaitConditions::WaitForRead : ESocketWaitConditions::WaitForWrite;
        return !bConnectStarted || Inner->Wait(Condition, FTimespan::FromMilliseconds(Milliseconds));
    }

    virtual int write(const uint8_t* Data, int Size) override
    {
        int32 Count = 0;
        if (bConnectStarted && Inner->Send(Data, Size, Count))
        {
            return Count;
        }
        return bConnectStarted && Sockets.GetLastErrorCode() == SE_EWOULDBLOCK ? 0 : -1;
    }

    // On a stream, Recv succeeds with no bytes if it would block, and fails once the peer has closed.
    virtual int read(uint8_t* Data, int Size) override
    {
        int32 Count = 0;
        return bConnectStarted && Inner->Recv(Data, Size, Count) ? Count : -1;
    }

private:
    void Open(const TSharedPtr<FInternetAddr>& Peer)
    {
        Inner = Peer.IsValid() ? Sockets.CreateSocket(NAME_Stream, TEXT("Paintover"), Peer->GetProtocolType()) : nullptr;
        if (Inner)
        {
            Peer->SetPort(Port);
            Inner->SetNoDelay(true);
            bConnectStarted = Inner->SetNonBlocking(true) && Inner->Connect(*Peer);
        }
    }

    ISocketSubsystem& Sockets;
    const int32 Port;
    std::shared_ptr<FPaintoverLookUp> LookUp;
    FSocket* Inner = nullptr;
    bool bConnectStarted = false;
};
}

std::unique_ptr<paintover::Socket> PaintoverOpenSocket(const paintover::Address& Address)
{
    ISocketSubsystem* Sockets = ISocketSubsystem::Get(PLATFORM_SOCKETSUBSYSTEM);
    return Sockets ? std::make_unique<FPaintoverSocket>(*Sockets, Address) : nullptr;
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
