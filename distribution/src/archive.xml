<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>target/muster</directory>
      <outputDirectory/>
      <excludes>
        <exclude>lib/cli.jsa*</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>
