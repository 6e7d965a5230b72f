using System.Text;

namespace Paintover.Core
{
    /// <summary>The newest picture: four bytes a pixel, unpadded, in the hello's row order.</summary>
    internal sealed class Reply
    {
        readonly Bytes unpacked = new Bytes();
        public readonly Bytes Pixels = new Bytes();
        public long Index;
        public int Width, Height;
        public string Status, Style;
        public double PaintAgeS;

        /// <summary>Takes a reply's picture, whatever its status. False if it has none; throws if it is broken.</summary>
        public bool Read(Incoming message, string format)
        {
            JsonValue header = message.Header, image = header["color"];
            if (!image.Exists) return false;
            long width = header["width"].Integer, height = header["height"].Integer, part = image["part"].Integer;
            if (width < 1 || height < 1 || width > Protocol.MaxSide || height > Protocol.MaxSide)
                throw Broken($"its size is {width}x{height}");
            if (part < 1 || part >= message.PartCount) throw Broken($"it lacks part {part}");
            if (image["format"].Text != format) throw Broken($"its format is {image["format"].Text}, not {format}");
            int needed = (int)(4 * width * height);
            Bytes pixels = message.Parts[(int)part];
            if (image["compression"].Text == "zlib")
            {
                Zlib.Unpack(pixels, unpacked, needed + 1);
                pixels = unpacked;
            }
            if (pixels.Length != needed) throw Broken($"{width}x{height} pixels need {needed} bytes, but {pixels.Length} came");
            Pixels.Swap(pixels);
            (Index, Width, Height) = (header["index"].Integer, (int)width, (int)height);
            (Status, Style, PaintAgeS) = (header["status"].Text, header["style"].Text, header["paint_age_s"].Number ?? 0);
            return true;
        }

        static PaintoverException Broken(string problem) =>
            new PaintoverException($"A reply was not shown: {problem}. Update the older of package and backend.");
    }

    /// <summary>The backend's result for a calibration, with a line for each check.</summary>
    internal sealed class CalibrationReport
    {
        public readonly bool Passed;
        public readonly string Text;

        public CalibrationReport(JsonValue header)
        {
            Passed = header["passed"].Flag;
            var text = new StringBuilder(Passed ? "Calibration passed." : "Calibration failed.");
            foreach (JsonValue finding in header["findings"])
                text.Append($"\n{(finding["passed"].Flag ? "ok" : "FAILED")} {finding["check"].Text}: {finding["message"].Text}");
            Text = text.ToString();
        }
    }
}
