// Damages true streams, and feeds them to everything that reads what a peer sends. The sanitizers are the first judge.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "PaintoverCore/previewer.h"
#include "host.h"

namespace host {
namespace {

class Random {
public:
    size_t below(size_t limit) {
        state_ = state_ * 6364136223846793005u + 1442695040888963407u;
        return static_cast<size_t>(state_ >> 33) % limit;
    }

private:
    uint64_t state_ = 1;
};

void damage(Bytes& bytes, Random& random) {
    static constexpr std::string_view words[] = {
        "-1", "0", "1e308", "4097", "4294967296", "null", "[]", "{}", "\"\"", "[[[[[[[[[[[[", "\\ud83d", "\\u0000", "0.5",
        "\x02\xff\xff\xff\xff\xff\xff\xff\xff", "\x04\x09\x04PING\x01\x01zz", "\x04\x06\x05" "ERROR", "\x01\x01x"};
    if (bytes.empty()) return;
    const size_t at = random.below(bytes.size());
    auto here = bytes.begin() + static_cast<std::ptrdiff_t>(at);
    const std::string_view word = words[random.below(std::size(words))];
    switch (random.below(6)) {
        case 0: *here = static_cast<uint8_t>(random.below(256)); break;
        case 1: bytes.resize(at); break;
        case 2: bytes.erase(here); break;
        case 3: bytes.insert(here, word.begin(), word.end()); break;
        default:  // Swapping one number for another value keeps the JSON whole, and so reaches the readers behind it.
            const auto in_number = [](uint8_t letter) { return (letter >= '0' && letter <= '9') || letter == '.'; };
            here = std::find_if(here, bytes.end(), in_number);
            bytes.insert(bytes.erase(here, std::find_if_not(here, bytes.end(), in_number)), word.begin(), word.end());
    }
}

void require(bool holds, const char* claim) {
    if (holds) return;
    std::fprintf(stderr, "Not true: %s\n", claim);
    std::abort();
}

std::string in_pieces(const Bytes& stream, size_t longest, Random& random, ZmtpDecoder& decoder) {
    for (size_t at = 0, size = 0; at < stream.size(); at += size) {
        size = std::min(stream.size() - at, 1 + random.below(longest));
        decoder.feed(&stream[at], size);
    }
    std::string seen = decoder.fault();
    for (const Parts& parts : decoder.messages) {
        for (const Part& part : parts) seen.append(part->begin(), part->end()).append("|");
    }
    return seen;
}

void read_every_way(const Message& message, std::map<std::string, long>& counts) {
    const std::string dumped = message.header.dump();
    require(Json::parse(dumped).value_or(Json()).dump() == dumped, "JSON survives writing and reading");
    const Reply reply = read_reply(message);
    require(!reply.color.bytes || reply.color.holds(reply.size), "a picture has all its pixels");
    Roll roll;
    TickState tick;
    counts["pictures"] += reply.color.bytes != nullptr;
    counts["rolls"] += read_roll(message.header, roll).empty();
    counts["ticks"] += read_tick(message.header, tick).empty() && !tick.cast.empty();
    counts["reports"] += !read_calibration(message.header).report.empty();
}

Bytes contents_of(const std::string& path) {
    Bytes bytes(1 << 16);
    FILE* file = std::fopen(path.c_str(), "rb");
    require(file != nullptr, "the seed exists");
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
    std::fclose(file);
    return bytes;
}

}  // namespace

// Each seed is a ROUTER's opening and one message.
int fuzz(long rounds, const std::vector<std::string>& seed_files) {
    Random random;
    std::vector<std::pair<Bytes, Parts>> seeds;
    for (const std::string& path : seed_files) {
        ZmtpDecoder decoder;
        const Bytes stream = contents_of(path);
        require(decoder.feed(stream.data(), stream.size()) && decoder.messages.size() == 1, "the seed is one message");
        seeds.emplace_back(stream, decoder.messages.front());
    }
    std::map<std::string, long> counts;
    for (long round = 0; round < rounds; ++round) {
        auto [stream, parts] = seeds[random.below(seeds.size())];
        Bytes header = *parts[0];
        for (size_t edits = 1 + random.below(3); edits > 0; --edits) damage(round % 2 ? stream : header, random);
        ZmtpDecoder at_once, slowly;
        if (round % 2) {
            require(in_pieces(stream, 1 << 20, random, at_once) == in_pieces(stream, 40, random, slowly), "pieces do not matter");
            counts["hang_ups"] += !at_once.fault().empty();
        } else {
            parts[0] = share(header);
            at_once.messages.push_back(parts);
        }
        for (const Parts& arrived : at_once.messages) {
            const std::optional<Message> message = decode(arrived);
            ++counts[message ? "messages" : "not_json"];
            if (message) read_every_way(*message, counts);
        }
    }
    Json out;
    for (const auto& count : counts) out.set(count.first, count.second);
    std::printf("%s\n", out.dump().c_str());
    return 0;
}

}  // namespace host
