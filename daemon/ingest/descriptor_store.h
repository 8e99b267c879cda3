// Has systemd hold each client's connection and ring, so that they outlive this daemon.
#ifndef DAEMON_INGEST_DESCRIPTOR_STORE_H_
#define DAEMON_INGEST_DESCRIPTOR_STORE_H_

#include <map>
#include <set>
#include <string>

#include "base/files.h"

namespace tracer::daemon {

// What is kept stays kept until Remove(), whether this daemon exits or crashes. Not thread-safe.
class DescriptorStore {
 public:
  // Names a connection, and the ring that came over it. 0 names nothing.
  using Key = uint32_t;

  struct Kept {
    Fd connection;
    Fd ring;  // none if its hello had not been read, or had none
  };

  // While one lives, this daemon may hold the only copy of a descriptor.
  class HandOver {
   public:
    explicit HandOver(DescriptorStore& store) : store_(store) { store_.WriteMarker(0); }
    ~HandOver() { store_.WriteMarker(store_.socket_inode_); }

   private:
    DescriptorStore& store_;
  };

  // Keeps nothing.
  DescriptorStore() = default;
  // `socket` is the clients', from systemd. `stored` is what earlier daemons left, by name.
  DescriptorStore(int socket, std::multimap<std::string, Fd>&& stored);

  // Whether every client since the last daemon is either kept or waiting on the socket.
  bool missed_nothing() const { return missed_nothing_; }
  // What earlier daemons left. Keys rise with time, until they wrap.
  std::map<Key, Kept> TakeKept() { return std::exchange(kept_, {}); }

  // These keep copies. Keep() gives 0 if there is no store, or it is full.
  Key Keep(int connection);
  void AddRing(Key key, int ring);
  void Remove(Key key);

 private:
  void WriteMarker(ino_t inode);

  Fd marker_;  // a kept file that holds the socket's inode, except during a HandOver
  ino_t socket_inode_ = 0;
  bool missed_nothing_ = false;
  std::map<Key, Kept> kept_;
  std::set<Key> used_;
  Key last_key_ = 0;
};

}  // namespace tracer::daemon

#endif  // DAEMON_INGEST_DESCRIPTOR_STORE_H_
