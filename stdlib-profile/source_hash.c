/* SHA-256, as in FIPS 180-4. It is written out so that a host need not link a cryptographic library. */
#include "stdlib-profile/source_hash.h"

#include <stdint.h>
#include <string.h>

enum { BLOCK_SIZE = 64, ROUNDS = 64, LENGTH_SIZE = 8 };

static const uint32_t ROUND_CONSTANTS[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

typedef struct {
    uint32_t state[8];
    unsigned char block[BLOCK_SIZE];
    uint64_t size;
} sha256;

static uint32_t rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void compress_block(sha256 *self)
{
    uint32_t schedule[ROUNDS] = {0}, v[8];
    for (size_t i = 0; i < BLOCK_SIZE; i++)
        schedule[i / 4] = schedule[i / 4] << 8 | self->block[i];
    for (size_t i = BLOCK_SIZE / 4; i < ROUNDS; i++) {
        const uint32_t early = schedule[i - 15], late = schedule[i - 2];
        schedule[i] = schedule[i - 16] + (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) +
                      schedule[i - 7] + (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
    }
    memcpy(v, self->state, sizeof v);
    for (size_t i = 0; i < ROUNDS; i++) {
        const uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                               ((v[4] & v[5]) ^ (~v[4] & v[6])) + ROUND_CONSTANTS[i] + schedule[i];
        const uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                                ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        const uint32_t next[8] = {first + second, v[0], v[1], v[2], v[3] + first, v[4], v[5], v[6]};
        memcpy(v, next, sizeof v);
    }
    for (size_t i = 0; i < 8; i++)
        self->state[i] += v[i];
}

static void add_byte(sha256 *self, unsigned char byte)
{
    self->block[self->size++ % BLOCK_SIZE] = byte;
    if (self->size % BLOCK_SIZE == 0)
        compress_block(self);
}

source_hash source_hash_of(const char *text, size_t size)
{
    sha256 self = {.state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c,
                             0x1f83d9ab, 0x5be0cd19}};
    for (const char *prefix = "lapse source\n"; *prefix; prefix++)
        add_byte(&self, (unsigned char)*prefix);
    for (size_t i = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < size; i++)
        if (text[i] != '\r' || i + 1 == size || text[i + 1] != '\n')
            add_byte(&self, (unsigned char)text[i]);
    const uint64_t bits = 8 * self.size;
    add_byte(&self, 0x80);
    while (self.size % BLOCK_SIZE != BLOCK_SIZE - LENGTH_SIZE)
        add_byte(&self, 0);
    for (int i = LENGTH_SIZE; i-- > 0;)
        add_byte(&self, (unsigned char)(bits >> 8 * i));
    source_hash hash;
    for (size_t i = 0; i < sizeof hash.bytes; i++)
        hash.bytes[i] = (unsigned char)(self.state[i / 4] >> (24 - 8 * (i % 4)));
    return hash;
}
