-- A large part that differs little from an earlier one has that one's `blob`, and here how to make it
-- from that: zstd-compressed JSON, a list of new texts and of ranges of the blob's bytes.
ALTER TABLE responses ADD COLUMN edits BLOB;
