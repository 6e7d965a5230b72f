"""What everything else stands on: the frame, camera maths, errors, files and SIMD."""
