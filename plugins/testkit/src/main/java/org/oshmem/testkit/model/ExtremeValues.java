package org.oshmem.testkit.model;

import org.oshmem.Op;

/**
 * Puts values from the edges of a type into about half of a reduction's data. All members put the same kind of value at
 * an index, so the result still does not depend on the order in which they are combined.
 */
record ExtremeValues(Reduction reduction) {
    void mixInto(byte[] data, long seed, int pe) {
        int count = data.length / reduction.type().bytes();
        byte[] shared = Bytes.random(seed, -1, count);
        byte[] own = Bytes.random(~seed, pe, count);
        for (int i = 0; i < count; i++) {
            if (reduction.isFloating()) {
                setFloating(data, i, shared[i] & 0xFF, own[i]);
            } else if (shared[i] < 0) {
                // The largest or the smallest value, or one just inside it.
                long largest = signBit() - 1 - (own[i] & 3);
                reduction.setBits(data, i, shared[i] % 2 == 0 ? largest : ~largest);
            }
        }
    }

    private long signBit() {
        return 1L << (Byte.SIZE * reduction.type().bytes() - 1);
    }

    private void setFloating(byte[] data, int i, int kind, byte own) {
        Op op = reduction.op().plain();
        long sign = own < 0 ? signBit() : 0;
        int digits = own & 0x7F;
        switch (op == Op.COMPLEX_PROD && kind % 10 > 0 ? -1 : kind % 10) {
            case 0 -> { // on most members a signalling or quiet NaN, with a sign and payload of its own
                if (own % 3 != 0) {
                    reduction.setValue(data, i, own % 2 == 0 ? Double.NaN : Double.POSITIVE_INFINITY);
                    reduction.setBits(data, i, reduction.bits(data, i) | sign | digits | 1);
                }
            }
            case 1 -> reduction.setValue(data, i, own < 0 ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
            case 2 -> reduction.setBits(data, i, sign); // a zero
            case 3 -> { // subnormal values, whose product would underflow at a point that depends on the order
                if (op != Op.PROD) {
                    reduction.setBits(data, i, sign | digits);
                }
            }
            case 4, 5 -> { // values whose sum overflows, of one sign or of both
                if (op == Op.AVG) {
                    double huge = Math.scalb((double) (digits | 0x40), largestExponent() - 6);
                    reduction.setValue(data, i, kind % 10 == 4 || own < 0 ? -huge : huge);
                }
            }
            default -> {}
        }
    }

    private int largestExponent() {
        if (reduction.op() == reduction.op().fp16()) {
            return 15;
        }
        return reduction.type().bytes() == Double.BYTES ? Double.MAX_EXPONENT : Float.MAX_EXPONENT;
    }
}
